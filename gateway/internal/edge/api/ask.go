package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// A party that has not answered after doubtAfter must show within hereWithin that it is there. That tells
// one that is away, and would hold a caller for a whole takeover, from one that has much to read.
const (
	doubtAfter = 500 * time.Millisecond
	hereWithin = 1500 * time.Millisecond
)

// A party is a journal wherever it is hosted or, with onNode, a node.
type party struct {
	journal uint16
	node    string // the journal's home, if it has one
	onNode  bool
}

func (p party) String() string {
	switch {
	case p.onNode:
		return "node " + p.node
	case p.node != "":
		return fmt.Sprintf("journal %d (of node %s)", p.journal, p.node)
	default:
		return fmt.Sprintf("journal %d", p.journal)
	}
}

// A call is a request for a party.
type call struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
}

type callKey struct{}

// callOf returns the request that is being served, without its headers and its body.
func callOf(ctx context.Context) call {
	c, _ := ctx.Value(callKey{}).(call)
	return c
}

func (c call) at(path string) call {
	c.path = path
	return c
}

func (c call) with(name, value string) call {
	query := url.Values{}
	maps.Copy(query, c.query)
	query.Set(name, value)
	c.query = query
	return c
}

// A reply is a party's whole answer.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// exchange sends a call on behalf of the context's user. It waits out a takeover.
func (a *API) exchange(ctx context.Context, p party, c call) (reply, error) {
	r, err := http.NewRequestWithContext(ctx, c.method, c.path+"?"+c.query.Encode(), bytes.NewReader(c.body))
	if err != nil {
		return reply{}, err
	}
	maps.Copy(r.Header, c.header)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set(callerHeader, callerOf(userOf(ctx)))
	var response *http.Response
	if p.onNode {
		response, err = a.Cluster.AskNode(ctx, p.node, r)
	} else {
		response, err = a.Cluster.Ask(ctx, p.journal, r)
	}
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, body}, err
}

// promptly is [API.exchange] for a caller who would rather hear that the party is away.
func (a *API) promptly(ctx context.Context, p party, c call) (reply, error) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	defer time.AfterFunc(doubtAfter, func() {
		ctx, cancel := context.WithTimeout(ctx, hereWithin)
		defer cancel()
		if _, err := a.exchange(ctx, p, call{method: http.MethodGet, path: herePath}); err != nil {
			giveUp()
		}
	}).Stop()
	return a.exchange(ctx, p, c)
}

// An awayError is the failure to get any answer from a party.
type awayError struct{ cause error }

func (e *awayError) Error() string { return e.cause.Error() }

func (e *awayError) Unwrap() error { return e.cause }

// ask returns a party's answer, its refusal as an error for the caller, or an [*awayError].
func ask[Answer any](ctx context.Context, a *API, p party, c call) (answer Answer, err error) {
	r, err := a.promptly(ctx, p, c)
	if err != nil {
		return answer, &awayError{err}
	}
	return decode[Answer](r)
}

func decode[Answer any](r reply) (answer Answer, err error) {
	if r.status < http.StatusMultipleChoices {
		if err := json.Unmarshal(r.body, &answer); err != nil {
			return answer, huma.Error502BadGateway("another node's answer cannot be read; compare their versions")
		}
		return answer, nil
	}
	refusal := new(huma.ErrorModel)
	_ = json.Unmarshal(r.body, refusal) // without one, the status says enough
	refusal.Status, refusal.Detail = r.status, cmp.Or(refusal.Detail, http.StatusText(r.status))
	if after := r.header.Get("Retry-After"); after != "" {
		return answer, huma.ErrorWithHeaders(refusal, http.Header{"Retry-After": {after}})
	}
	return answer, refusal
}

func isAway(err error) bool {
	_, away := errors.AsType[*awayError](err)
	return away
}

func isUnknown(err error) bool { return errors.Is(err, nodes.ErrUnknown) }
