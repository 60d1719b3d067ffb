package api

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/carriers"
	"github.com/smsgw/smsgw/gateway/internal/engine"
	"github.com/smsgw/smsgw/gateway/internal/rig"
	"github.com/smsgw/smsgw/index"
)

func TestPagesOfSeveralJournalsHaveNoGapAndNoRepeat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		newestFirst := func(x, y uint64) int { return cmp.Compare(y, x) }
		journals := rapid.SliceOfN(rapid.SliceOfDistinct(rapid.Uint64Range(1, 60), rapid.ID), 1, 4).Draw(t, "journals")
		size := rapid.IntRange(1, 5).Draw(t, "size")
		var got []uint64
		for cursor := uint64(61); cursor != 0; {
			var pages []page[uint64]
			for _, ids := range journals {
				// A journal may stop early, at a place where it has nothing.
				p := page[uint64]{cursor: rapid.Uint64Range(0, cursor-1).Draw(t, "stop")}
				for _, id := range slices.SortedFunc(slices.Values(ids), newestFirst) {
					if id < cursor && id >= p.cursor {
						if p.items = append(p.items, id); len(p.items) == size {
							p.cursor = id
						}
					}
				}
				pages = append(pages, p)
			}
			merged := mergePages(pages, size, func(id uint64) uint64 { return id })
			if len(merged.items) > size {
				t.Fatalf("a page of %d has %v", size, merged.items)
			}
			got, cursor = append(got, merged.items...), merged.cursor
		}
		if want := slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(journals...)), newestFirst)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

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
	held := Link{BindState: carriers.BindState{Number: 2, Bound: true}, Node: "a", Limit: engine.LimitIdle, Window: 10}
	journal := func(health string, use engine.LinkStatus) standing {
		return standing{Node: "a", Use: map[string]map[int]engine.LinkStatus{"acme": {0: {Limit: engine.LimitDown}, 1: use}}, Status: Status{
			Carriers: []CarrierStatus{{Name: "acme", Health: health, Binds: []Link{held}}}, Accounts: []AccountStatus{{Name: "app", Backlog: 3, Binds: 1}},
		}}
	}
	got := mergeStatus(gathered[standing]{answers: []standing{
		journal("ready", engine.LinkStatus{Limit: engine.LimitIdle, InFlight: 1}), journal("slowed", engine.LinkStatus{Limit: engine.LimitThrottling, InFlight: 2}),
	}})
	unheld := Link{BindState: carriers.BindState{Number: 1, LastError: "no node that answers holds it"}, Limit: engine.LimitDown}
	held.Limit, held.InFlight = engine.LimitThrottling, 3
	rig.Equal(t, "the status", got, Status{
		Carriers: []CarrierStatus{{Name: "acme", Health: "slowed", InFlight: 3, Binds: []Link{unheld, held}}},
		Accounts: []AccountStatus{{Name: "app", Backlog: 6, Binds: 1}}, Nodes: []NodeStatus{{ID: "a"}},
	})
}
