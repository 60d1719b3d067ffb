package accounting

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
	"github.com/smsgw/smsgw/gateway/internal/storage/integrity"
)

// Ledger accounts for every message accepted since the data folder was made, from applications and from handsets.
type Ledger struct {
	Balanced bool  `json:"balanced" doc:"Whether accepted = final + open and, after a recount, there is no damage and every balance agrees."`
	Accepted int64 `json:"accepted" doc:"Counted as messages are journaled."`
	Final    int64 `json:"final" doc:"The stored messages in a final state, and the removed ones."`
	Open     int64 `json:"open" doc:"The stored messages in any other state."`

	States  []StateCount `json:"states" nullable:"false" doc:"The stored messages by state."`
	Removed int64        `json:"removed" doc:"By retention or erasure."`

	InDoubt    int64 `json:"in_doubt" doc:"Parts whose response never came."`
	Suppressed int64 `json:"suppressed" doc:"Receipts that came after the final one."`
	Unmatched  int64 `json:"unmatched" doc:"Receipts that found no message."`
	Unreadable int64 `json:"unreadable,omitempty" doc:"Damaged records that a recount met."`

	Damage    []integrity.Damage `json:"damage,omitempty" doc:"Only after a recount: as in the status."`
	Unchecked []string           `json:"unchecked,omitempty" doc:"Only after a recount: the nodes that are down, whose files were not read."`

	Balances []RecountedBalance `json:"balances,omitempty" doc:"Only after a recount: of each account that has had credit or a charge."`

	OldestWaiting float64 `json:"oldest_waiting_seconds" doc:"The age of the oldest message at the head of a queue for a carrier."`
	OldestOwed    float64 `json:"oldest_owed_seconds" doc:"The same for receipts, inbound messages and webhooks."`
}

// StateCount is how many stored messages are in a state.
type StateCount struct {
	State    string `json:"state"`
	Messages int64  `json:"messages"`
}

func showLedger(l ledger.Ledger) *endpoint.Output[Ledger] {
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
			shown.States = append(shown.States, StateCount{State: state.String(), Messages: n})
		}
	}
	shown.Balanced = shown.Accepted == shown.Final+shown.Open && l.Unreadable == 0
	return &endpoint.Output[Ledger]{Body: shown}
}

func (rt *Routes) registerLedger(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-ledger", Method: http.MethodGet, Path: "/v1/ledger", Summary: "Get the running counts (operators only)",
	}, func(ctx context.Context, _ *struct{}) (*endpoint.Output[Ledger], error) {
		if err := access.RequireOperator(ctx); err != nil {
			return nil, err
		} else if rt.Peers.Spans() {
			return rt.ledgerAll(ctx)
		}
		return showLedger(ledger.Running(rt.DB)), nil
	})
}

func (rt *Routes) ledgerAll(ctx context.Context) (*endpoint.Output[Ledger], error) {
	g, err := peer.GatherAll[Ledger](ctx, rt.Peers, peer.CurrentCall(ctx))
	return &endpoint.Output[Ledger]{Body: mergeLedgers(g.Answers)}, err
}

// mergeLedgers wants each to balance, so that a loss in one cannot hide behind a surplus in another.
func mergeLedgers(ledgers []Ledger) Ledger {
	sum := Ledger{Balanced: true, States: []StateCount{}, Balances: mergeBalances(ledgers)}
	states := make(map[string]int64)
	for _, l := range ledgers {
		sum.Balanced = sum.Balanced && l.Balanced
		sum.Accepted = sum.Accepted + l.Accepted
		sum.Final = sum.Final + l.Final
		sum.Open = sum.Open + l.Open
		sum.Removed = sum.Removed + l.Removed
		sum.InDoubt = sum.InDoubt + l.InDoubt
		sum.Suppressed = sum.Suppressed + l.Suppressed
		sum.Unmatched = sum.Unmatched + l.Unmatched
		sum.Unreadable = sum.Unreadable + l.Unreadable
		sum.Damage = integrity.Merge(sum.Damage, l.Damage)
		sum.OldestWaiting = max(sum.OldestWaiting, l.OldestWaiting)
		sum.OldestOwed = max(sum.OldestOwed, l.OldestOwed)
		for _, s := range l.States {
			states[s.State] += s.Messages
		}
	}
	order := func(name string) timeline.State { state, _ := timeline.ParseState(name); return state }
	for _, name := range slices.SortedFunc(maps.Keys(states), func(x, y string) int { return cmp.Compare(order(x), order(y)) }) {
		sum.States = append(sum.States, StateCount{State: name, Messages: states[name]})
	}
	return sum
}
