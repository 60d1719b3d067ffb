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

// Counter names a count: the parts that an account submitted on a day or, with no day, its backlog.
type Counter struct {
	Account string
	Day     Day
}

func (c Counter) key() []byte {
	return append(binary.BigEndian.AppendUint32([]byte{counterPrefix}, uint32(c.Day)), c.Account...)
}

// Counts are sums over messages. They change in the same batch as the messages, so the two always agree.
type Counts map[Counter]int64

// Tally is what one message adds to the counts.
type Tally struct {
	Counter
	Parts      int
	Backlogged bool
}

// TallyOf returns what m adds as it stands.
func TallyOf(m *timeline.Message) Tally {
	if m.Direction != timeline.Outbound || m.State == timeline.Refused {
		return Tally{}
	}
	return Tally{Counter{m.Account, DayOf(m.AcceptedAt)}, m.Units, m.Backlogged()}
}

// Add adds a tally, times sign.
func (c *Counts) Add(t Tally, sign int64) {
	if *c == nil {
		*c = make(Counts)
	}
	if t.Parts != 0 {
		(*c)[t.Counter] += sign * int64(t.Parts)
	}
	if t.Backlogged {
		(*c)[Counter{Account: t.Account}] += sign
	}
}

// Counts returns a copy of the stored counts. It must not run beside [Store.Commit].
func (s *Store) Counts() Counts { return maps.Clone(s.counts) }

func (s *Store) loadCounts() error {
	s.counts = make(Counts)
	return s.scan([]byte{counterPrefix}, []byte{counterPrefix + 1}, func(key, value []byte) bool {
		s.counts[Counter{string(key[5:]), Day(binary.BigEndian.Uint32(key[1:]))}], _ = binary.Varint(value)
		return true
	})
}
