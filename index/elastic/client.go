// Package elastic keeps one document for each message in Elasticsearch, and searches them.
//
// Documents are written whole, with the length of their timeline as an external
// version, to an index dated by the message's acceptance. So a write may be
// repeated or overtaken without harm. Only APIs that OpenSearch also has are used.
package elastic

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
}

// Index is a set of dated indices. It is safe for concurrent use.
type Index struct {
	client    *elastictransport.Client
	transport *http.Transport
	prefix    string
}

// New makes no request, so it succeeds while the cluster is down.
func New(c Config) (*Index, error) {
	x := &Index{prefix: c.Prefix, transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout,
	}}
	if c.CA != nil {
		x.transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !x.transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(c.CA) {
			return nil, errors.New("elasticsearch: the CA holds no certificate in PEM")
		}
	}
	var urls []*url.URL
	for i, address := range c.Addresses {
		u, err := url.Parse(strings.TrimRight(address, "/"))
		if err != nil { // it would quote the address, which may hold a password
			return nil, fmt.Errorf("elasticsearch: address %d is not a URL", i+1)
		}
		urls = append(urls, u)
	}
	retry := elastictransport.WithDisableRetry()
	if len(urls) > 1 {
		retry = elastictransport.WithMaxRetries(len(urls) - 1)
	}
	// The plain transport is used because the full client refuses OpenSearch.
	var err error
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

// A statusError is an answer other than success.
type statusError struct {
	status int
	cause  cause
}

// cause is how the cluster explains an error.
type cause struct {
	Type   string `json:"type"`
	Reason string `json:"reason"`
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("elasticsearch answered %d %s %s %s", e.status, http.StatusText(e.status), e.cause.Type, e.cause.Reason))
}

func isNotFound(err error) bool {
	answer, ok := errors.AsType[*statusError](err)
	return ok && answer.status == http.StatusNotFound
}

// call makes one request and decodes the answer.
func call[Answer any](ctx context.Context, x *Index, method, path string, body []byte) (answer Answer, err error) {
	req, err := http.NewRequestWithContext(ctx, method, path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	req.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(path, "/_bulk") {
		req.Header.Set("Content-Type", "application/x-ndjson")
	}
	resp, err := x.client.Perform(req)
	if err != nil {
		return answer, fmt.Errorf("elasticsearch: %w", err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode >= http.StatusMultipleChoices {
		var failure struct{ Error cause }
		_ = json.NewDecoder(io.LimitReader(resp.Body, 64<<10)).Decode(&failure) // a proxy's answer is not JSON
		return answer, &statusError{resp.StatusCode, failure.Error}
	}
	if err := json.NewDecoder(resp.Body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("reading elasticsearch's answer: %w", err)
	}
	return answer, nil
}
