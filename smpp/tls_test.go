package smpp

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"testing"
	"time"
)

func selfSigned(t *testing.T) ([]tls.Certificate, *x509.CertPool) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	leaf, _ := x509.ParseCertificate(der)
	pool := x509.NewCertPool()
	pool.AddCert(leaf)
	return []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}, pool
}

func TestTLSBindNeedsBothCertificates(t *testing.T) {
	certs, pool := selfSigned(t)
	l, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: certs, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert})
	if err != nil {
		t.Fatal(err)
	}
	srv, served := &Server{Accept: func(*Session, *Bind) (Handler, Status) { return acceptAll, StatusOK }}, make(chan error)
	go func() { served <- srv.Serve(l) }()

	for name, config := range map[string]*tls.Config{"no TLS": nil, "an unknown server": {Certificates: certs}, "no certificate": {RootCAs: pool}} {
		if _, err := (&Client{TLS: config}).Dial(t.Context(), l.Addr().String()); err == nil {
			t.Errorf("it binds with %s", name)
		}
	}
	s, err := (&Client{TLS: &tls.Config{RootCAs: pool, Certificates: certs}}).Dial(t.Context(), l.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(s.Call(t.Context(), new(SubmitSM)).Err, srv.Shutdown(t.Context())); err != nil {
		t.Error(err)
	}
	<-s.Context().Done()
	if err, cause := <-served, context.Cause(s.Context()); !errors.Is(err, ErrServerClosed) || !errors.Is(cause, ErrUnbound) {
		t.Errorf("Serve gives %v, and the session ends with %v", err, cause)
	}
}
