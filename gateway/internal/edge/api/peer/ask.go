package peer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// A target that has not answered after checkAfter must show within checkWithin that it is there. That tells
// one that is away, and would hold a caller for a whole takeover, from one that has much to read.
const (
	checkAfter  = 500 * time.Millisecond
	checkWithin = 1500 * time.Millisecond
)

// A Call is a request for a target.
type Call struct {
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         []byte
}

type callKey struct{}

// CurrentCall returns the request that is being served, without its headers and its body.
func CurrentCall(ctx context.Context) Call {
	c, _ := ctx.Value(callKey{}).(Call)
	return c
}

// At returns the call with another path.
func (c Call) At(path string) Call {
	c.Path = path
	return c
}

// With returns the call with a query parameter set.
func (c Call) With(name, value string) Call {
	query := url.Values{}
	maps.Copy(query, c.Query)
	query.Set(name, value)
	c.Query = query
	return c
}

// Without returns the call without a query parameter.
func (c Call) Without(name string) Call {
	c.Query = maps.Clone(c.Query)
	c.Query.Del(name)
	return c
}

// A Reply is a target's whole answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Exchange sends a call on behalf of the context's user. It waits out a takeover.
func (cl *Client) Exchange(ctx context.Context, p Target, c Call) (Reply, error) {
	r, err := http.NewRequestWithContext(ctx, c.Method, c.Path+"?"+c.Query.Encode(), bytes.NewReader(c.Body))
	if err != nil {
		return Reply{}, err
	}
	maps.Copy(r.Header, c.Header)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set(callerHeader, callerOf(access.User(ctx)))
	var response *http.Response
	if p.OnNode {
		response, err = cl.Cluster.AskNode(ctx, p.Node, r)
	} else {
		response, err = cl.Cluster.Ask(ctx, p.Journal, r)
	}
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}, err
}

// ExchangeOrGiveUp is [Client.Exchange] for a caller who would rather hear that the target is away.
func (cl *Client) ExchangeOrGiveUp(ctx context.Context, p Target, c Call) (Reply, error) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer time.AfterFunc(checkAfter, func() {
		ctx, cancel := context.WithTimeout(ctx, checkWithin)
		defer cancel()
		if _, err := cl.Exchange(ctx, p, Call{Method: http.MethodGet, Path: herePath}); err != nil {
			giveUp()
		}
	}).Stop()
	return cl.Exchange(ctx, p, c)
}

// An unreachableError is the failure to get any answer from a target.
type unreachableError struct{ cause error }

func (e *unreachableError) Error() string { return e.cause.Error() }

func (e *unreachableError) Unwrap() error { return e.cause }

// Ask returns a target's answer, its refusal as an error for the caller, or an error for which [IsUnreachable] holds.
func Ask[Answer any](ctx context.Context, cl *Client, p Target, c Call) (answer Answer, err error) {
	r, err := cl.ExchangeOrGiveUp(ctx, p, c)
	if err != nil {
		return answer, &unreachableError{cause: err}
	}
	return Decode[Answer](r)
}

// Decode returns a reply's answer, or its refusal as an error for the caller.
func Decode[Answer any](r Reply) (answer Answer, err error) {
	if r.Status < http.StatusMultipleChoices {
		if err := json.Unmarshal(r.Body, &answer); err != nil {
			return answer, huma.Error502BadGateway("another node's answer cannot be read; compare their versions")
		}
		return answer, nil
	}
	refusal := new(problem.Refused)
	_ = json.Unmarshal(r.Body, refusal) // without one, the status says enough
	refusal.Status = r.Status
	refusal.Detail = cmp.Or(refusal.Detail, http.StatusText(r.Status))
	if after := r.Header.Get("Retry-After"); after != "" {
		return answer, huma.ErrorWithHeaders(refusal, http.Header{"Retry-After": {after}})
	}
	return answer, refusal
}

// IsUnreachable reports whether [Ask] got no answer.
func IsUnreachable(err error) bool {
	_, away := errors.AsType[*unreachableError](err)
	return away
}

// IsUnknown reports whether the cluster has no such target.
func IsUnknown(err error) bool { return errors.Is(err, nodes.ErrUnknown) }
