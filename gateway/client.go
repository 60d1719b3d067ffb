package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/index"
)

// What a [Client] gets back. docs/http.md describes the fields.
type (
	Results      = find.Results
	MessageCount = find.MessageCount
	Status       = monitor.Status
)

// ErrNotRunning reports that no gateway answers on a data folder's socket.
var ErrNotRunning = errors.New("no gateway is running")

// Client talks to a running gateway, as an operator, through the socket in its data folder.
type Client struct {
	DataDir string
	key     string // of one request, for idempotency
	isNew   bool   // one request must create its object
	query   string // added to the path of one request
}

// Search takes the parameters of GET /v1/messages.
func (c Client) Search(ctx context.Context, query url.Values) (Results, error) {
	return call[Results](ctx, c, http.MethodGet, "/v1/messages?"+query.Encode(), nil)
}

// Count takes the parameters of GET /v1/messages/count.
func (c Client) Count(ctx context.Context, query url.Values) (MessageCount, error) {
	return call[MessageCount](ctx, c, http.MethodGet, "/v1/messages/count?"+query.Encode(), nil)
}

// Message returns one message.
func (c Client) Message(ctx context.Context, id string) (index.Message, error) {
	return call[index.Message](ctx, c, http.MethodGet, "/v1/messages/"+url.PathEscape(id), nil)
}

// Status returns how the gateway stands.
func (c Client) Status(ctx context.Context) (Status, error) {
	return call[Status](ctx, c, http.MethodGet, "/v1/status", nil)
}

// Reload calls [Gateway.Reload].
func (c Client) Reload(ctx context.Context) (warnings []string, err error) {
	answer, err := call[reloaded](ctx, c, http.MethodPost, "/reload", nil)
	return answer.Warnings, err
}

func call[Answer any](ctx context.Context, c Client, method, path string, body []byte) (answer Answer, err error) {
	response, err := c.do(ctx, method, path, body)
	if err != nil {
		return answer, err
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, errors.Join(err, response.Body.Close())
}

func (c Client) copy(ctx context.Context, method, path string, w io.Writer) error {
	response, err := c.do(ctx, method, path, nil)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, response.Body)
	return errors.Join(err, response.Body.Close())
}

// do returns a successful response, or the problem as an error.
func (c Client) do(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://smsgw"+path+c.query, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", c.key)
	if c.isNew {
		request.Header.Set("If-None-Match", "*")
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return atSocket(c.DataDir, func(name string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", name) })
	}}
	response, err := transport.RoundTrip(request)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		return nil, fmt.Errorf("%w on %s; start it, or give the --config that it runs with", ErrNotRunning, c.DataDir)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("this user may not open the socket in %s; run the command with sudo", c.DataDir)
	case err != nil:
		return nil, err
	case response.StatusCode < http.StatusMultipleChoices:
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	problem := huma.ErrorModel{Detail: response.Status}
	_ = json.NewDecoder(response.Body).Decode(&problem) // without one, the status says enough
	var details []string
	for _, detail := range problem.Errors {
		details = append(details, detail.Location+": "+detail.Message)
	}
	if details == nil {
		return nil, errors.New(problem.Detail)
	}
	return nil, errors.New(strings.Join(details, "\n"))
}
