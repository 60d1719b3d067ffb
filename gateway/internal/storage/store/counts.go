package store

import (
	"encoding/binary"
	"maps"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Day counts UTC days from 1970.
type Day uint32

// DayOf returns the day that t falls in.
func DayOf(t timeline.Time) Day { return Day(t / 86_400_000) }

// Counter names a count: the parts that an account submitted on a day; with no
// day, its backlog; with only a state, the stored messages that are in it; or a [Sum].
type Counter struct {
	Account string
	Day     Day
	State   timeline.State
}

// Reserved names the count of the parts that an account's open watches hold for their follow-ups.
func Reserved(account string) Counter { return Counter{Account: account, State: timeline.Awaiting} }

func (c Counter) key() []byte {
	return append(binary.BigEndian.AppendUint32([]byte{counterPrefix, byte(c.State)}, uint32(c.Day)), c.Account...)
}

func counterOf(key []byte) Counter {
	return Counter{Account: string(key[6:]), Day: Day(binary.BigEndian.Uint32(key[2:])), State: timeline.State(key[1])}
}

// Counts are sums over messages. They change in the same batch as the messages, so the two always agree.
type Counts map[Counter]int64

// Contribution is what one message adds to the counts.
type Contribution struct {
	Account    string
	Day        Day
	Parts      int
	Backlogged bool
	Reserved   int
	Credit     int64          // that is reserved with those parts
	State      timeline.State // zero unless it is a message that was accepted
}

// ContributionOf returns what m adds as it stands.
func ContributionOf(m *timeline.Message) (t Contribution) {
	if m.Accepted() {
		t.State = m.State
	}
	if m.Direction == timeline.Outbound && m.State != timeline.Refused {
		t.Account = m.Account
		t.Day = DayOf(m.AcceptedAt)
		t.Parts = m.Units
		t.Backlogged = m.Backlogged()
	}
	if m.State == timeline.Awaiting {
		t.Account, t.Reserved, t.Credit = m.Account, m.Question.Reserved, m.Question.ReservedCredit
	}
	return t
}

// Removed returns what a message still adds once it is removed: its parts stay under the caps.
func (t Contribution) Removed() Contribution {
	return Contribution{Account: t.Account, Day: t.Day, Parts: t.Parts}
}

// Move replaces one contribution of a message with another.
func (c *Counts) Move(from, to Contribution) {
	if *c == nil {
		*c = make(Counts)
	}
	for _, side := range [...]struct {
		*Contribution
		sign int64
	}{{&from, -1}, {&to, 1}} {
		if side.Parts != 0 && from.Parts != to.Parts {
			(*c)[Counter{Account: side.Account, Day: side.Day}] += side.sign * int64(side.Parts)
		}
		if side.Backlogged && from.Backlogged != to.Backlogged {
			(*c)[Counter{Account: side.Account}] += side.sign
		}
		if side.Reserved != 0 && from.Reserved != to.Reserved {
			(*c)[Reserved(side.Account)] += side.sign * int64(side.Reserved)
		}
		if side.Credit != 0 && from.Credit != to.Credit {
			(*c)[ReservedCredit.Of(side.Account)] += side.sign * side.Credit
		}
		if side.State != 0 && from.State != to.State {
			(*c)[Counter{State: side.State}] += side.sign
		}
	}
}

// Totals count events since the data folder was made. They are counted as events
// are journaled, apart from [Counts], which follow from the messages that are stored.
type Totals struct {
	Accepted   int64 // messages, from applications and from handsets
	Removed    int64 // of those, by retention or erasure
	InDoubt    int64 // parts
	Suppressed int64 // receipts
	Unmatched  int64 // receipts
}

// Counts returns a copy of the stored counts. It must not run beside [Store.Commit].
func (s *Store) Counts() Counts { return maps.Clone(s.counts) }

func (s *Store) loadCounts() error {
	s.counts = make(Counts)
	return s.scan([]byte{counterPrefix}, []byte{counterPrefix + 1}, func(key, value []byte) bool {
		s.counts[counterOf(key)], _ = binary.Varint(value)
		return true
	})
}
