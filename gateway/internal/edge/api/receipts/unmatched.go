// Package receipts lists the receipts that found no message, with the likely cause of each.
//
// The cause is worked out when the list is read, from at most ten messages under each id or handset.
package receipts

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/report/unmatched"
	"github.com/smsgw/smsgw/index"
)

// Routes holds what the list needs.
type Routes struct {
	Engine *engine.Engine
	Search *search.Service
	Peers  *peer.Client
	Log    *slog.Logger
}

// The routes for other nodes.
const (
	rawPagePath  = "/peer/strays"
	diagnosePath = "/peer/diagnose"
)

// A rawReceipt is an unmatched receipt, with what any journal needs to look for its message.
type rawReceipt struct {
	UnmatchedReceipt
	Log    []byte `json:"log"`
	Reason string `json:"reason"`
}

type rawPage struct {
	Receipts []rawReceipt `json:"strays"`
	Cursor   string       `json:"cursor"`
}

// UnmatchedReceipt is a receipt that found no message.
type UnmatchedReceipt struct {
	ID        string    `json:"id" doc:"Its own, for /v1/messages."`
	At        time.Time `json:"at"`
	Carrier   string    `json:"carrier"`
	CarrierID string    `json:"carrier_id,omitempty"`
	Handset   string    `json:"handset,omitempty"`
	State     string    `json:"state,omitempty" doc:"What it reports."`
	Raw       string    `json:"raw,omitempty"`
	unmatched.Diagnosis
}

// Unmatched is one page of the list.
type Unmatched struct {
	Receipts []UnmatchedReceipt `json:"receipts" nullable:"false"`
	Cursor   string             `json:"cursor,omitempty" doc:"Present when there may be more."`
	peer.Partial
}

type unmatchedInput struct {
	Carrier string `query:"carrier" maxLength:"64"`
	Parked  bool   `query:"parked" doc:"List those that are still being looked up, as each is for about a minute."`
	endpoint.Paging
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-unmatched", Method: http.MethodGet, Path: "/v1/unmatched",
		Summary: "List receipts that found no message, newest first, with the likely cause (operators only)",
	}, rt.listUnmatched)
	if rt.Peers.Asked {
		peer.Register(api, http.MethodGet, rawPagePath, rt.rawPage)
		peer.Register(api, http.MethodPost, diagnosePath, rt.diagnoseForPeer)
	}
}

func (rt *Routes) listUnmatched(ctx context.Context, in *unmatchedInput) (*endpoint.Output[Unmatched], error) {
	if err := access.RequireOperator(ctx); err != nil {
		return nil, err
	} else if rt.Peers.Spans() {
		list, err := rt.unmatchedAll(ctx, in.Limit)
		return &endpoint.Output[Unmatched]{Body: list}, err
	}
	found, err := rt.rawPage(ctx, in)
	if err != nil {
		return nil, err
	}
	causes, err := rt.diagnose(ctx, found.Receipts)
	list := Unmatched{Receipts: []UnmatchedReceipt{}, Cursor: found.Cursor}
	for i, cause := range causes {
		found.Receipts[i].Diagnosis = cause
		list.Receipts = append(list.Receipts, found.Receipts[i].UnmatchedReceipt)
	}
	return &endpoint.Output[Unmatched]{Body: list}, err
}

// rawPage returns a page of this journal's receipts, without their causes.
func (rt *Routes) rawPage(ctx context.Context, in *unmatchedInput) (rawPage, error) {
	cursor, err := endpoint.QueryID("cursor", in.Cursor)
	if err != nil {
		return rawPage{}, err
	}
	q := index.Query{State: timeline.Unmatched, Carrier: in.Carrier, Limit: in.Limit, Cursor: cursor}
	if in.Parked {
		q.State = timeline.Parked
	}
	page, err := rt.Search.Local.Search(ctx, q)
	list := rawPage{Cursor: page.Cursor.OrNone()}
	for _, m := range page.Messages {
		log, logErr := rt.Search.Local.Source.Log(endpoint.ParseID(m.ID))
		err = cmp.Or(err, logErr)
		if log == nil {
			continue // it has been purged meanwhile
		}
		parked := m.Timeline[0]
		closed := m.Timeline[len(m.Timeline)-1]
		if access.HidesText(ctx) {
			parked.Raw = parked.Raw[:timeline.ReceiptFields([]byte(parked.Raw))]
		}
		shown := UnmatchedReceipt{ID: m.ID, At: m.AcceptedAt, Carrier: m.Carrier, CarrierID: parked.CarrierID, Handset: m.To, State: parked.State, Raw: parked.Raw}
		list.Receipts = append(list.Receipts, rawReceipt{UnmatchedReceipt: shown, Log: log, Reason: cmp.Or(closed.Reason, parked.Reason)})
	}
	if err != nil {
		return rawPage{}, problem.Internal(ctx, rt.Log, err)
	}
	return list, nil
}

// unmatchedAll lists every journal's receipts. One's message may be in another journal, so all are then asked for the cause.
func (rt *Routes) unmatchedAll(ctx context.Context, size int) (Unmatched, error) {
	g, err := peer.Gather[rawPage](ctx, rt.Peers, rt.Peers.Journals(), peer.CurrentCall(ctx).At(rawPagePath))
	if err != nil {
		return Unmatched{}, err
	}
	var pages []search.Page[rawReceipt]
	for _, list := range g.Answers {
		pages = append(pages, search.Page[rawReceipt]{Items: list.Receipts, Cursor: endpoint.Position(list.Cursor)})
	}
	all := search.Merge(pages, size, func(s rawReceipt) uint64 { return endpoint.Position(s.ID) })
	body, err := json.Marshal(all.Items)
	if err != nil {
		return Unmatched{}, problem.Internal(ctx, rt.Log, err)
	}
	opinions, err := peer.Gather[[]unmatched.Diagnosis](ctx, rt.Peers, g.From, peer.Call{Method: http.MethodPost, Path: diagnosePath, Body: body})
	list := Unmatched{Receipts: []UnmatchedReceipt{}, Cursor: timeline.ID(all.Cursor).OrNone()}
	list.Incomplete = peer.NotAnswering(append(g.Unreachable, opinions.Unreachable...)...)
	for i, s := range all.Items {
		for _, causes := range opinions.Answers {
			if i < len(causes) && certainty(causes[i]) > certainty(s.Diagnosis) {
				s.Diagnosis = causes[i]
			}
		}
		list.Receipts = append(list.Receipts, s.UnmatchedReceipt)
	}
	return list, err
}

// certainty ranks a cause that was found by an id above a guess from the handset, and that above none.
func certainty(d unmatched.Diagnosis) int {
	guesses := []string{"", "never_ours", "response_lost"}
	if i := slices.Index(guesses, d.Cause); i >= 0 {
		return i
	}
	return len(guesses)
}
