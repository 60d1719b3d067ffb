package store

import (
	"math"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// A Sum is one of the counts that a journal keeps of each account's money, in millionths. Its values are stored
// where a counter has its state, and never change.
//
// All but [ReservedCredit] are counted from events as they are journaled, like usage, so they outlive the messages.
type Sum timeline.State

// The sums.
const (
	Spent          Sum = 0x80 + iota // prices less refunds
	SpentOnRemoved                   // the share of that whose messages have been purged or erased
	ReservedCredit                   // held by open watches for their follow-ups
	ReturnedCredit                   // of what the journal was granted, and will never spend
	LowBalances                      // how often the journal has announced a low balance
)

// Of names an account's count.
func (s Sum) Of(account string) Counter { return Counter{Account: account, State: timeline.State(s)} }

// Sum returns which sum c is, or false for any other count.
func (c Counter) Sum() (Sum, bool) { return Sum(c.State), Sum(c.State) >= Spent }

// Add changes one count.
func (c *Counts) Add(counter Counter, n int64) {
	if *c == nil {
		*c = make(Counts)
	}
	(*c)[counter] += n
}

// Count adds to a count when the batch is committed.
func (b *Batch) Count(counter Counter, n int64) { b.counts.Add(counter, n) }

// salvageSums adds to counts the sums that do not follow from the records. Usage has each account's
// spending a second time, in other files. Damage leaves an older value or none, so the higher is taken.
func (s *Store) salvageSums(counts *Counts, stored Counts) error {
	for counter, n := range stored {
		if sum, isSum := counter.Sum(); isSum && sum != ReservedCredit {
			counts.Add(counter, n)
		}
	}
	var inUsage Counts
	err := s.Usage(0, math.MaxUint32, func(key UsageKey, u *Usage) error {
		if u[Revenue] != 0 {
			inUsage.Add(Spent.Of(key.Account), u[Revenue])
		}
		return nil
	})
	for counter, n := range inUsage {
		counts.Add(counter, max(n-(*counts)[counter], 0))
	}
	return err
}
