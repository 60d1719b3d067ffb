// Package elastic keeps one document for each message in Elasticsearch, and searches them.
//
// Documents are written whole, with the length of their timeline as an external
// version, to an index dated by the message's acceptance. So a write may be
// repeated or overtaken without harm. Only APIs that OpenSearch also has are used,
// and no query that search.allow_expensive_queries can forbid.
package elastic

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/elastic/elastic-transport-go/v8/elastictransport"
)

// connectTimeout leaves time for the next node when one has vanished.
const connectTimeout = 5 * time.Second

// Config says how to reach a cluster.
type Config struct {
	Addresses          []string
	Prefix             string // of the index names
	Username, Password string
	APIKey             string
	CA                 []byte // PEM; nil trusts the system's
	// CAFingerprint stands in for CA. It is the SHA-256 of a certificate that the servers send with their own.
	CAFingerprint []byte
}

// Index is a set of dated indices. It is safe for concurrent use.
type Index struct {
	client    *elastictransport.Client
	transport *http.Transport
	prefix    string
}

// New makes no request, so it succeeds while the cluster is down.
func New(c Config) (*Index, error) {
	var urls []*url.URL
	for i, address := range c.Addresses {
		u, err := url.Parse(strings.TrimRight(address, "/"))
		if err != nil { // it would quote the address, which may hold a password
			return nil, fmt.Errorf("elasticsearch: address %d is not a URL", i+1)
		}
		urls = append(urls, u)
	}
	trust, err := c.tlsConfig(urls)
	if err != nil {
		return nil, fmt.Errorf("elasticsearch: %w", err)
	}
	x := &Index{prefix: c.Prefix, transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:     trust,
		TLSHandshakeTimeout: connectTimeout,
	}}
	retry := elastictransport.WithDisableRetry()
	if len(urls) > 1 {
		retry = elastictransport.WithMaxRetries(len(urls) - 1)
	}
	// The requests of package esapi go over the plain transport, because the full client refuses OpenSearch.
	x.client, err = elastictransport.NewClient(retry, elastictransport.WithURLs(urls...), elastictransport.WithTransport(x.transport),
		elastictransport.WithBasicAuth(c.Username, c.Password), elastictransport.WithAPIKey(c.APIKey))
	if err != nil {
		return nil, fmt.Errorf("elasticsearch: %w", err)
	}
	return x, nil
}

// Close drops idle connections.
func (x *Index) Close() error {
	x.transport.CloseIdleConnections()
	return x.client.Close(context.Background())
}
