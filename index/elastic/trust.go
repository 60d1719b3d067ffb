package elastic

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
)

// tlsConfig returns nil if the system's certificates are to be trusted.
func (c *Config) tlsConfig(servers []*url.URL) (*tls.Config, error) {
	switch {
	case c.CA != nil && c.CAFingerprint != nil:
		return nil, errors.New("there is both a CA and a CA fingerprint")
	case c.CA != nil:
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(c.CA) {
			return nil, errors.New("the CA holds no certificate in PEM")
		}
		return &tls.Config{RootCAs: roots}, nil
	case c.CAFingerprint == nil:
		return nil, nil
	case len(c.CAFingerprint) != sha256.Size:
		return nil, fmt.Errorf("the CA fingerprint has %d bytes, and a SHA-256 has %d", len(c.CAFingerprint), sha256.Size)
	}
	pin := pinnedCA{fingerprint: c.CAFingerprint}
	for _, server := range servers {
		if net.ParseIP(server.Hostname()) != nil {
			pin.addresses = append(pin.addresses, server.Hostname())
		}
	}
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: pin.verify}, nil // verify does all that is skipped
}

// A pinnedCA is a root that is known only by its fingerprint, until a server sends it.
// The transport's own option for this verifies no chain, so it trusts whoever has a copy of the CA's public certificate.
type pinnedCA struct {
	fingerprint []byte
	addresses   []string // of the servers that are configured by IP address
}

func (p pinnedCA) verify(connection tls.ConnectionState) error {
	options := x509.VerifyOptions{DNSName: connection.ServerName, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	found := false
	for _, certificate := range connection.PeerCertificates {
		if sum := sha256.Sum256(certificate.Raw); bytes.Equal(sum[:], p.fingerprint) {
			options.Roots.AddCert(certificate)
			found = true
		} else {
			options.Intermediates.AddCert(certificate)
		}
	}
	if !found {
		return errors.New("no certificate that the server sends has the CA fingerprint")
	}
	own := connection.PeerCertificates[0]
	// A connection to an IP address has no server name, and does not say which address it is for.
	isFor := func(address string) bool { return own.VerifyHostname(address) == nil }
	if connection.ServerName == "" && !slices.ContainsFunc(p.addresses, isFor) {
		return fmt.Errorf("the server's certificate is not valid for any of %v", p.addresses)
	}
	_, err := own.Verify(options)
	return err
}
