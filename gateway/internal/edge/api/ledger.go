package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
)

// Ledger accounts for every message accepted since the data folder was made, from applications and from handsets.
type Ledger struct {
	Balanced bool  `json:"balanced" doc:"Whether accepted = final + open."`
	Accepted int64 `json:"accepted" doc:"Counted as messages are journaled."`
	Final    int64 `json:"final" doc:"The stored messages in a final state, and the removed ones."`
	Open     int64 `json:"open" doc:"The stored messages in any other state."`

	States  []StateCount `json:"states" nullable:"false" doc:"The stored messages by state."`
	Removed int64        `json:"removed" doc:"By retention or erasure."`

	InDoubt    int64 `json:"in_doubt" doc:"Parts whose response never came."`
	Suppressed int64 `json:"suppressed" doc:"Receipts that came after the final one."`
	Unmatched  int64 `json:"unmatched" doc:"Receipts that found no message."`
	Unreadable int64 `json:"unreadable,omitempty" doc:"Damaged records that a recount met."`

	OldestWaiting float64 `json:"oldest_waiting_seconds" doc:"The age of the oldest message at the head of a queue for a carrier."`
	OldestOwed    float64 `json:"oldest_owed_seconds" doc:"The same for receipts, inbound messages and webhooks."`
}

// StateCount is how many stored messages are in a state.
type StateCount struct {
	State    string `json:"state"`
	Messages int64  `json:"messages"`
}

func showLedger(l engine.Ledger) *struct{ Body Ledger } {
	shown := Ledger{
		Accepted: l.Accepted, Final: l.Removed, Removed: l.Removed, States: []StateCount{},
		InDoubt: l.InDoubt, Suppressed: l.Suppressed, Unmatched: l.Unmatched, Unreadable: l.Unreadable,
		OldestWaiting: l.OldestWaiting.Seconds(), OldestOwed: l.OldestOwed.Seconds(),
	}
	for i, n := range l.States {
		state := timeline.State(i)
		if state.Final() {
			shown.Final += n
		} else {
			shown.Open += n
		}
		if n != 0 {
			shown.States = append(shown.States, StateCount{state.String(), n})
		}
	}
	shown.Balanced = shown.Accepted == shown.Final+shown.Open && l.Unreadable == 0
	return &struct{ Body Ledger }{shown}
}

func (a *API) addLedger(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-ledger", Method: http.MethodGet, Path: "/v1/ledger", Summary: "Get the running counts (operators only)",
	}, func(ctx context.Context, _ *struct{}) (*struct{ Body Ledger }, error) {
		if err := operator(ctx); err != nil {
			return nil, err
		} else if a.spans() {
			return a.ledgerAll(ctx)
		}
		return showLedger(a.Engine.Ledger()), nil
	})
	huma.Register(api, huma.Operation{
		OperationID: "verify", Method: http.MethodPost, Path: "/v1/verify", Summary: "Recount the ledger by reading every stored message (admins only)",
	}, func(ctx context.Context, _ *struct{}) (*struct{ Body Ledger }, error) {
		if err := admin(ctx); err != nil {
			return nil, err
		} else if a.spans() {
			return a.ledgerAll(ctx)
		}
		l, err := a.Engine.Recount(ctx)
		if err != nil {
			return nil, a.internal(ctx, err)
		}
		return showLedger(l), nil
	})
}
