package api

import (
	"slices"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/smppout"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
)

func TestElasticsearchsStaleCopyGivesWayToTheMessagesOwnJournal(t *testing.T) {
	message := func(n, journal timeline.ID, state string) index.Message {
		return index.Message{ID: (n<<12 | journal).String(), State: state}
	}
	// Journal 2 knows that message 7 no longer matches, and journal 3 is away.
	indexed := []index.Message{message(9, 3, "queued"), message(8, 2, "queued"), message(7, 2, "queued"), message(6, 1, "queued")}
	got := mergeResults(gathered[Results]{
		answers: []Results{
			{Messages: slices.Clone(indexed), Source: "elasticsearch"},
			{Messages: []index.Message{indexed[0], message(8, 2, "sent"), indexed[3]}, Source: "elasticsearch"},
		},
		from: []party{{journal: 1}, {journal: 2}}, away: []party{{journal: 3, node: "c"}},
	}, 10)
	rig.Equal(t, "the results", got, Results{
		Messages: []index.Message{indexed[0], message(8, 2, "sent"), indexed[3]}, Source: "elasticsearch",
		Partial: Partial{"journal 3 (of node c) does not answer"},
	})
}

func TestLossInOneJournalIsNotHiddenByASurplusInAnother(t *testing.T) {
	got := mergeLedgers([]Ledger{
		{Accepted: 5, Final: 4, States: []StateCount{{"delivered", 4}}, OldestOwed: 2},
		{Accepted: 5, Final: 3, Open: 3, States: []StateCount{{"queued", 3}, {"delivered", 3}}, OldestOwed: 1},
	})
	rig.Equal(t, "the ledger", got, Ledger{Accepted: 10, Final: 7, Open: 3, States: []StateCount{{"queued", 3}, {"delivered", 7}}, OldestOwed: 2})
}

func TestNodeWithTwoJournalsCountsItsBindsOnce(t *testing.T) {
	held := Link{BindState: smppout.BindState{Number: 2, Bound: true}, Node: "a", Limit: engine.LimitIdle, Window: 10}
	journal := func(health string, use engine.LinkStatus) standing {
		return standing{Node: "a", Use: map[string]map[int]engine.LinkStatus{"acme": {0: {Limit: engine.LimitDown}, 1: use}}, Status: Status{
			Carriers: []CarrierStatus{{Name: "acme", Health: health, Binds: []Link{held}}}, Accounts: []AccountStatus{{Name: "app", Backlog: 3, Binds: 1}},
		}}
	}
	got := mergeStatus(gathered[standing]{answers: []standing{
		journal("ready", engine.LinkStatus{Limit: engine.LimitIdle, InFlight: 1}), journal("slowed", engine.LinkStatus{Limit: engine.LimitThrottling, InFlight: 2}),
	}})
	unheld := Link{BindState: smppout.BindState{Number: 1, LastError: "no node that answers holds it"}, Limit: engine.LimitDown}
	held.Limit, held.InFlight = engine.LimitThrottling, 3
	rig.Equal(t, "the status", got, Status{
		Carriers: []CarrierStatus{{Name: "acme", Health: "slowed", InFlight: 3, Binds: []Link{unheld, held}}},
		Accounts: []AccountStatus{{Name: "app", Backlog: 6, Binds: 1}}, Nodes: []NodeStatus{{ID: "a"}},
	})
}
