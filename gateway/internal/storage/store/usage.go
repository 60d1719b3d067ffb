package store

import (
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Slot counts quarter hours from 1970. Every time zone's day is a whole number of them.
type Slot uint32

const slotLength = 15 * time.Minute

// SlotOf returns the slot that t falls in.
func SlotOf(t timeline.Time) Slot {
	return Slot(min(max(t, 0)/timeline.Time(slotLength.Milliseconds()), math.MaxUint32))
}

// Time returns when the slot begins.
func (s Slot) Time() time.Time { return time.Unix(int64(s)*int64(slotLength.Seconds()), 0) }

// UsageKey names one row of usage. It says nothing of any handset, so it outlives retention and erasure.
type UsageKey struct {
	Slot                      Slot
	Account, Carrier, Country string
}

// Measure is one column of usage. Its values are stored and never change.
type Measure int

// The measures.
const (
	Messages  Measure = iota // accepted from the account
	Parts                    // that those count for
	Submitted                // parts that the carrier took, with every attempt
	InDoubt                  // parts that it may or may not have taken
	Delivered                // messages
	Failed                   // messages
	Inbound                  // messages

	// The rest is from format 2. Amounts are in millionths.
	Unsent  // of Parts, those that have ended without a carrier taking them
	Revenue // the prices of Messages, less their refunds whenever those were made
	Cost    // what the carrier charges for the parts that it took
	Charged // to the account in this slot
	ChargedParts
	Refunded // to the account in this slot
	RefundedParts
	measures
)

// Usage is one row.
type Usage [measures]int64

// Add adds another row.
func (u *Usage) Add(more *Usage) {
	for i, n := range more {
		u[i] += n
	}
}

type row struct {
	key   UsageKey
	usage *Usage
}

// UsageRow adds to a row when the batch is committed.
func (b *Batch) UsageRow(m UsageKey) *Usage {
	recent := &b.recent[min(len(m.Carrier), 1)] // a message moves from a row without a carrier to one with
	if recent.usage != nil && recent.key == m {
		return recent.usage
	}
	u := b.usage[m]
	if u == nil {
		if b.usage == nil {
			b.usage = make(map[UsageKey]*Usage)
		}
		u = new(Usage)
		b.usage[m] = u
	}
	*recent = row{m, u}
	return u
}

func (m UsageKey) encode() []byte {
	b := binary.BigEndian.AppendUint32([]byte{usagePrefix}, uint32(m.Slot))
	return appendString(appendString(appendString(b, m.Account), m.Carrier), m.Country)
}

// value leaves out the zeros at the end of what format 1 does not have.
func (u *Usage) value() (b []byte) {
	end := measures
	for end > Unsent && u[end-1] == 0 {
		end--
	}
	for _, n := range u[:end] {
		b = binary.AppendVarint(b, n)
	}
	return b
}

func usageOf(value []byte) (u Usage) {
	for i := range u {
		n, length := binary.Varint(value)
		u[i], value = n, value[max(length, 0):]
	}
	return u
}

// maxCachedUsage bounds the rows that are kept so as not to read them for each batch.
const maxCachedUsage = 10_000

func (s *Store) addUsage(b *Batch) error {
	if len(s.usageCache) > maxCachedUsage || s.usageCache == nil {
		s.usageCache = make(map[UsageKey]Usage)
	}
	for key, more := range b.usage {
		sum, cached := s.usageCache[key]
		if !cached {
			value, err := s.get(key.encode())
			if err != nil {
				return err
			}
			sum = usageOf(value)
		}
		sum.Add(more)
		s.usageCache[key] = sum
		b.add(key.encode(), sum.value(), false)
	}
	clear(b.usage)
	clear(b.recent[:])
	return nil
}

// Usage passes the rows from one slot up to another to visit, in order of time.
func (s *Store) Usage(from, until Slot, visit func(UsageKey, *Usage) error) error {
	return s.scanUsage(s.db, from, until, visit)
}

// Usage passes every row to visit.
func (s *Snapshot) Usage(visit func(UsageKey, *Usage) error) error { return s.UsageFrom(0, visit) }

// UsageFrom passes the rows from one slot on to visit, in order of time.
func (s *Snapshot) UsageFrom(from Slot, visit func(UsageKey, *Usage) error) error {
	return s.store.scanUsage(s.view, from, math.MaxUint32, visit)
}

func (s *Store) scanUsage(db pebble.Reader, from, until Slot, visit func(UsageKey, *Usage) error) error {
	it, err := db.NewIter(&pebble.IterOptions{LowerBound: UsageKey{Slot: from}.encode(), UpperBound: UsageKey{Slot: max(from, until)}.encode()})
	if err != nil {
		return err
	}
	for ok := it.First(); ok && err == nil; ok = it.Next() {
		m := UsageKey{Slot: Slot(binary.BigEndian.Uint32(it.Key()[1:]))}
		if !cutStrings(it.Key()[5:], &m.Account, &m.Carrier, &m.Country) {
			err = errors.New("the store holds a malformed usage key")
		} else {
			err = visit(m, new(usageOf(it.Value())))
		}
	}
	return errors.Join(err, s.ReadError(it.Close()))
}
