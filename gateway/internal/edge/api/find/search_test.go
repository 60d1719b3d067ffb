package find

import (
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
)

func TestElasticsearchsStaleCopyGivesWayToTheMessagesOwnJournal(t *testing.T) {
	message := func(n, journal timeline.ID, state string) index.Message {
		return index.Message{ID: (n<<12 | journal).String(), State: state}
	}
	// Journal 2 knows that message 7 no longer matches, and journal 3 is away.
	indexed := []index.Message{message(9, 3, "queued"), message(8, 2, "queued"), message(7, 2, "queued"), message(6, 1, "queued")}
	got := mergeResults(peer.Gathered[Results]{
		Answers: []Results{
			{Messages: slices.Clone(indexed), Source: "elasticsearch"},
			{Messages: []index.Message{indexed[0], message(8, 2, "sent"), indexed[3]}, Source: "elasticsearch"},
		},
		From: []peer.Target{{Journal: 1}, {Journal: 2}}, Unreachable: []peer.Target{{Journal: 3, Node: "c"}},
	}, 10)
	rig.Equal(t, "the results", got, Results{
		Messages: []index.Message{indexed[0], message(8, 2, "sent"), indexed[3]}, Source: "elasticsearch",
		Partial: peer.Partial{Incomplete: "journal 3 (of node c) does not answer"},
	})
}

func TestScanThatStopsEarlyHidesNoExactMatchAndNoAbsence(t *testing.T) {
	at := func(minute int) timeline.ID {
		return timeline.FirstID(timeline.At(time.Date(2027, 1, 5, 9, minute, 0, 0, time.UTC)))
	}
	old, recent := index.Message{ID: at(1).String()}, index.Message{ID: at(9).String()}
	stopped := Results{Cursor: at(5).String(), StoppedEarly: true, Source: "local"}
	scannedTo := at(5).Time().UTC()

	got := addTexts(Results{}, stopped, true, 10)
	rig.Equal(t, "the results for an unknown number", got, Results{Messages: []index.Message{}, TextsSince: scannedTo, Source: "local"})
	rig.Equal(t, "whether a search for words goes on", addTexts(Results{}, stopped, false, 10).StoppedEarly, true)
	stopped.Messages = []index.Message{recent}
	got = addTexts(Results{Messages: []index.Message{old}}, stopped, false, 10)
	rig.Equal(t, "the results for a reference", got, Results{Messages: []index.Message{recent, old}, TextsSince: scannedTo, Source: "local"})
}
