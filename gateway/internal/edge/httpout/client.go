package httpout

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/webhook"
)

const (
	// maxAnswer bounds an answer. That to a poll may have a thousand reports.
	maxAnswer = 1 << 20

	formType = "application/x-www-form-urlencoded"
	jsonType = "application/json"
)

// A request is one to a supplier.
type request struct {
	method string
	target string // the path and the query, after the carrier's url
	shown  string // the path as evidence has it, if target's may hold a secret or a text
	header http.Header
	body   string
}

// An answer is a supplier's, with the fields of its body.
type answer struct {
	field
	status     int
	body       string
	retryAfter time.Duration
}

func (a *answer) ok() bool { return a.status >= http.StatusOK && a.status < http.StatusMultipleChoices }

func basic(c *config.Connection) string {
	return base64.StdEncoding.EncodeToString([]byte(c.User + ":" + string(c.Password)))
}

// headers returns those of a supplier that speaks JSON in its answers.
func headers(authorization, contentType string) http.Header {
	h := http.Header{"Authorization": {authorization}, "Accept": {jsonType}}
	if contentType != "" {
		h.Set("Content-Type", contentType)
	}
	return h
}

// call makes one request, and keeps it as evidence. An error has no secret, and wraps errNoConnection if nothing can have been sent.
func (s *supplier) call(ctx context.Context, r request) (*answer, error) {
	path, query, _ := strings.Cut(r.target, "?")
	sent, _ := readFields(query, r.header.Get("Content-Type"), r.body) // what cannot be read is kept as text
	kept := capture.Exchange{At: time.Now(), Method: r.method, Path: cmp.Or(r.shown, path, "/"), Request: s.evidence.fields(sent)}
	a, err := s.roundTrip(ctx, r)
	if err != nil {
		kept.Fault = err.Error()
	} else {
		kept.Status = a.status
		kept.Answer = s.evidence.fields(a.field)
	}
	s.capture.Keep(kept)
	return a, err
}

func (s *supplier) roundTrip(ctx context.Context, r request) (*answer, error) {
	ctx, cancel := context.WithTimeout(ctx, s.ResponseTimeout.Duration)
	defer cancel()
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) }, // the transport asks for another only if nothing was written
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	out, err := http.NewRequestWithContext(ctx, r.method, s.URL+r.target, strings.NewReader(r.body))
	if err != nil {
		return nil, fmt.Errorf("%w: its url and path do not make an address", errNoConnection)
	}
	out.Header.Set("User-Agent", "smsgw")
	maps.Copy(out.Header, r.header)
	if r.method == http.MethodGet || out.Header.Get("Idempotency-Key")+out.Header.Get("X-Idempotency-Key") != "" {
		// The transport would repeat such a request by itself if its connection broke, unless it has a body that cannot be had again.
		out.Body = io.NopCloser(strings.NewReader(r.body))
		out.GetBody = nil
	}
	response, err := s.transport.RoundTrip(out)
	if err != nil {
		return nil, s.explain(err, connected.Load())
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	a := &answer{status: response.StatusCode, retryAfter: webhook.RetryAfter(response.Header, time.Now())}
	switch whole := err == nil && len(body) <= maxAnswer; {
	case whole:
		a.body = string(body)
		a.field, _ = readFields("", response.Header.Get("Content-Type"), a.body) // each kind says what an answer without its fields means
	case !a.ok(): // its status is enough
	case err != nil:
		return nil, s.explain(err, true)
	default:
		return nil, errors.New("the carrier's answer is larger than 1 MiB")
	}
	return a, nil
}

// explain says why a request has no answer. The transport's errors have no URL, but may quote what the peer sent.
func (s *supplier) explain(err error, connected bool) error {
	words := shorten(s.evidence.withoutSecrets(err.Error()), 200)
	_, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case !connected:
		return fmt.Errorf("%w: %s", errNoConnection, words)
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the carrier did not answer within response_timeout")
	case isNetwork:
		return fmt.Errorf("the connection was lost before the carrier answered: %s", words)
	default:
		return errors.New("the connection ended without an answer that could be read")
	}
}
