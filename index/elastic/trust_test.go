package elastic_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/index/elastic"
)

type signed struct {
	*x509.Certificate
	key ed25519.PrivateKey
}

// sign makes a certificate for a host, or a CA without one. Without an issuer it signs itself.
func sign(t *testing.T, issuer *signed, host string, validFor time.Duration) *signed {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, NotAfter: time.Now().Add(validFor), IsCA: host == "", BasicConstraintsValid: true,
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else if host != "" {
		template.DNSNames = []string{host}
	}
	if issuer == nil {
		issuer = &signed{Certificate: template, key: private}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Certificate, public, issuer.key)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	return &signed{Certificate: parsed, key: private}
}

func TestFingerprintTrustsOnlyWhatThatCAHasSignedForTheHost(t *testing.T) {
	ca, other := sign(t, nil, "", time.Hour), sign(t, nil, "", time.Hour)
	intermediate := sign(t, ca, "", time.Hour)
	fingerprint := sha256.Sum256(ca.Raw)
	for host, wrong := range map[string]string{"127.0.0.1": "192.0.2.1", "localhost": "other.example"} {
		for name, c := range map[string]struct {
			chain   []*signed
			refusal string
		}{
			"signed by the CA":        {chain: []*signed{sign(t, ca, host, time.Hour), ca}},
			"through an intermediate": {chain: []*signed{sign(t, intermediate, host, time.Hour), intermediate, ca}},
			"another CA":              {chain: []*signed{sign(t, other, host, time.Hour), other}, refusal: "has the CA fingerprint"},
			"a copy of the CA":        {chain: []*signed{sign(t, other, host, time.Hour), other, ca}, refusal: "unknown authority"},
			"another host":            {chain: []*signed{sign(t, ca, wrong, time.Hour), ca}, refusal: host},
			"expired":                 {chain: []*signed{sign(t, ca, host, -time.Hour), ca}, refusal: "expired"},
		} {
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }))
			pair := tls.Certificate{PrivateKey: c.chain[0].key}
			for _, certificate := range c.chain {
				pair.Certificate = append(pair.Certificate, certificate.Raw)
			}
			server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
			server.Config.ErrorLog = log.New(io.Discard, "", 0)
			server.StartTLS()
			address := strings.Replace(server.URL, "127.0.0.1", host, 1)
			err := open(t, elastic.Config{Addresses: []string{address}, CAFingerprint: fingerprint[:]}).Install(t.Context())
			if (err == nil) != (c.refusal == "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
				t.Errorf("%s at %s: got %v, want %q", name, host, err, c.refusal)
			}
			server.Close()
		}
	}
}
