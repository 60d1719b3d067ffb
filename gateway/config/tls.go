package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// ServerTLS is the [smpp.tls] or [http.tls] table.
type ServerTLS struct {
	Listen       string `toml:"listen" required:"true" address:"true" doc:"The address and port to listen on."`
	CertFile     string `toml:"cert_file" required:"true" path:"true" doc:"The certificate and its chain, in PEM."`
	KeyFile      string `toml:"key_file" required:"true" path:"true" doc:"The certificate's private key, in PEM."`
	ClientCAFile string `toml:"client_ca_file" path:"true" doc:"If set, every client must show a certificate signed by one of these."`

	// Config is made from the files.
	Config *tls.Config `toml:"-"`
}

// ClientTLS is the [carrier.tls] table.
type ClientTLS struct {
	CAFile     string `toml:"ca_file" path:"true" doc:"The certificates to trust, in PEM. The default is the system's."`
	CertFile   string `toml:"cert_file" path:"true" doc:"A client certificate to show, in PEM."`
	KeyFile    string `toml:"key_file" path:"true" doc:"That certificate's private key, in PEM."`
	ServerName string `toml:"server_name" doc:"The name that the carrier's certificate must have. The default is the host."`

	// Config is made from the files.
	Config *tls.Config `toml:"-"`
}

func (t *ServerTLS) load() (err error) {
	t.Config = &tls.Config{MinVersion: tls.VersionTLS12}
	if t.Config.Certificates, err = loadPair(t.CertFile, t.KeyFile); err != nil || t.ClientCAFile == "" {
		return err
	}
	t.Config.ClientAuth = tls.RequireAndVerifyClientCert
	t.Config.ClientCAs, _, err = loadPool(t.ClientCAFile)
	return err
}

func (t *ClientTLS) load() (err error) {
	t.Config = &tls.Config{MinVersion: tls.VersionTLS12, ServerName: t.ServerName}
	if (t.CertFile == "") != (t.KeyFile == "") {
		return errors.New("cert_file and key_file go together; set both or neither")
	}
	if t.CertFile != "" {
		if t.Config.Certificates, err = loadPair(t.CertFile, t.KeyFile); err != nil {
			return err
		}
	}
	if t.CAFile != "" {
		t.Config.RootCAs, _, err = loadPool(t.CAFile)
	}
	return err
}

func loadPair(certFile, keyFile string) ([]tls.Certificate, error) {
	cert, err := readText(certFile)
	if err != nil {
		return nil, err
	}
	key, err := readText(keyFile)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("%s and %s are not a certificate and its unencrypted key in PEM: %w", certFile, keyFile, err)
	}
	return []tls.Certificate{pair}, nil
}

func loadPool(file string) (*x509.CertPool, []byte, error) {
	pem, err := readText(file)
	if err != nil {
		return nil, nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, nil, fmt.Errorf("%s holds no certificate; it must be in PEM", file)
	}
	return pool, pem, nil
}
