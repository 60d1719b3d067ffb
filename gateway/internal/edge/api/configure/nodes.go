package configure

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/index"
)

const (
	pastPath    = "/peer/account-past"
	problemPath = "/peer/object-problem"

	// takeoverWait is how long a new account waits for a journal that is away, which may have had its name.
	takeoverWait = 25 * time.Second
	// problemWait is how long the answer to a change waits to hear whether it fits the other nodes' files.
	problemWait = 500 * time.Millisecond
)

type peerInput struct {
	Kind string `query:"kind"`
	Name string `query:"name"`
}

func (e *Editor) registerForPeers(api huma.API) {
	peer.Register(api, http.MethodGet, pastPath, func(ctx context.Context, in *peerInput) (bool, error) {
		past, err := e.hasPastHere(ctx, in.Name)
		return past, e.answer(ctx, objects.ID{}, err)
	})
	peer.Register(api, http.MethodGet, problemPath, func(_ context.Context, in *peerInput) (string, error) {
		return e.inForce().Problem(objects.ID{Kind: config.Kind(in.Kind), Name: in.Name}), nil
	})
}

// hasPast reports whether an account that is or was in any node's file has left something under a name.
func (e *Editor) hasPast(ctx context.Context, name string) (bool, error) {
	if !e.Peers.Spans() {
		return e.hasPastHere(ctx, name)
	}
	ask := peer.Call{Method: http.MethodGet, Path: pastPath, Query: url.Values{"name": {name}}}
	for end := time.Now().Add(takeoverWait); ; {
		g, err := peer.GatherAll[bool](ctx, e.Peers, ask)
		if slices.Contains(g.Answers, true) {
			return true, nil
		}
		if err == nil || time.Now().After(end) || !sleep.For(ctx, time.Second/4) {
			return false, err
		}
	}
}

// hasPastHere looks in this journal. That knows for good of each account that has sent a message.
func (e *Editor) hasPastHere(ctx context.Context, name string) (bool, error) {
	if e.Engine.Knows(shared.Account(name)) || hasDocuments(e.Engine.Shared.Documents(), name) {
		return true, nil
	}
	optOuts, err := e.Search.Local.Search(ctx, index.Query{Account: name, State: timeline.OptedOut, Limit: 1})
	if err != nil || len(optOuts.Messages) > 0 {
		return err == nil, err
	}
	messages, err := e.Search.Search(ctx, index.Query{Account: name, Limit: 1})
	return len(messages.Messages) > 0, err
}

// hasDocuments reports whether an account has had credit, or has allowed or blocked ranges.
func hasDocuments(d *shared.Documents, account string) bool {
	for name := range pumping.Rules.Names(d) {
		if strings.HasPrefix(name, pumping.RuleName(account, "")) {
			return true
		}
	}
	return credit.Knows(d, account)
}

// problemsElsewhere says on which other nodes an object is not in force, because their files differ. A node that does not answer logs that itself.
func (e *Editor) problemsElsewhere(ctx context.Context, id objects.ID) (problems []string) {
	if !e.Peers.Spans() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, problemWait)
	defer cancel()
	ask := peer.Call{Method: http.MethodGet, Path: problemPath, Query: url.Values{"kind": {string(id.Kind)}, "name": {id.Name}}}
	g, err := peer.Gather[string](ctx, e.Peers, e.Peers.Nodes(), ask)
	if err != nil {
		return []string{"the other nodes could not be asked whether this fits their files"}
	}
	for i, text := range g.Answers {
		if text != "" {
			problems = append(problems, "on "+g.From[i].String()+": "+text)
		}
	}
	return problems
}
