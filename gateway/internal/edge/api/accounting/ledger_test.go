package accounting

import (
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestLossInOneJournalIsNotHiddenByASurplusInAnother(t *testing.T) {
	got := mergeLedgers([]Ledger{
		{Accepted: 5, Final: 4, States: []StateCount{{"delivered", 4}}, OldestOwed: 2},
		{Accepted: 5, Final: 3, Open: 3, States: []StateCount{{"queued", 3}, {"delivered", 3}}, OldestOwed: 1},
	})
	rig.Equal(t, "the ledger", got, Ledger{Accepted: 10, Final: 7, Open: 3, States: []StateCount{{"queued", 3}, {"delivered", 7}}, OldestOwed: 2})
}
