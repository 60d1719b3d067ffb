package operate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
)

// The journals share Elasticsearch's indices, so an erasure has two rounds. First each journal
// erases from its store and says which messages it kept. Then one deletion spares them all.
const (
	eraseStoredPath  = "/peer/erase/stored"
	eraseIndexedPath = "/peer/erase/indexed"
)

// storedErasure is a journal's answer in the first round.
type storedErasure struct {
	Erased int           `json:"erased"`
	Kept   []timeline.ID `json:"kept"`
	Export string        `json:"export,omitempty"` // names its indices, if it has any
}

// indexedErasure is the request of the second round.
type indexedErasure struct {
	Number string        `json:"number"`
	Keep   []timeline.ID `json:"keep"`
}

func (rt *Routes) registerEraseRounds(api huma.API) {
	peer.Register(api, http.MethodPost, eraseStoredPath, func(ctx context.Context, in *struct{ RawBody []byte }) (storedErasure, error) {
		erasure, err := readErasure(ctx, in.RawBody)
		if err != nil {
			return storedErasure{}, err
		}
		return rt.eraseStored(ctx, erasure)
	})
	peer.Register(api, http.MethodPost, eraseIndexedPath, func(ctx context.Context, in *struct{ RawBody []byte }) (int, error) {
		if err := access.RequireAdmin(ctx); err != nil {
			return 0, err
		}
		var erasure indexedErasure
		if err := json.Unmarshal(in.RawBody, &erasure); err != nil {
			return 0, problem.Invalid("body", "another node's request cannot be read; compare their versions")
		}
		return rt.eraseIndexed(ctx, erasure)
	})
}

// eraseInCluster erases from every store that it can, also if one journal fails.
func eraseInCluster(ctx context.Context, peers *peer.Client, number string, body []byte) (sum Erased, err error) {
	journals, err := peers.RequireAll(ctx)
	if err != nil {
		return sum, err
	}
	second := indexedErasure{Number: number}
	exporters := make(map[string]peer.Target) // one journal for each set of indices, of which there is usually one
	var older []peer.Target
	for _, journal := range journals {
		stored, failure := askToErase[storedErasure](ctx, peers, journal, eraseStoredPath, body)
		if refusal, ok := errors.AsType[*problem.Refused](failure); ok && refusal.Status == http.StatusNotFound {
			older = append(older, journal)
			continue
		}
		err = cmp.Or(err, failure)
		sum.Erased += stored.Erased
		sum.Open += len(stored.Kept)
		second.Keep = append(second.Keep, stored.Kept...)
		if stored.Export != "" {
			exporters[stored.Export] = journal
		}
	}
	// A node of the first release has one round, in which it deletes every document but those of its own open messages.
	// It goes last, and so stands in for the second round, which could not spare its messages.
	for _, journal := range older {
		erased, failure := askToErase[Erased](ctx, peers, journal, erasePath, body)
		err = cmp.Or(err, failure)
		sum.Erased += erased.Erased
		sum.Indexed += erased.Indexed
		sum.Open += erased.Open
	}
	if err != nil || len(older) > 0 {
		return sum, err
	}
	secondBody, err := json.Marshal(second)
	if err != nil {
		return sum, err
	}
	for _, journal := range exporters {
		deleted, failure := askToErase[int](ctx, peers, journal, eraseIndexedPath, secondBody)
		err = cmp.Or(err, failure)
		sum.Indexed += deleted
	}
	return sum, err
}

func askToErase[Answer any](ctx context.Context, peers *peer.Client, journal peer.Target, path string, body []byte) (Answer, error) {
	answer, err := peer.Ask[Answer](ctx, peers, journal, peer.Call{Method: http.MethodPost, Path: path, Body: body})
	if peer.IsUnreachable(err) {
		err = problem.Unavailable(peer.NotAnswering(journal) + ", so the number may be left there; erase it again")
	}
	return answer, err
}
