// Package index answers "what happened to my message?". It has one [Query] and
// one [Message] for two back ends: package local, which is embedded, and package
// elastic. Both give the same answers, newest first.
package index

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Bounds on [Query.Limit].
const (
	DefaultLimit = 50
	MaxLimit     = 1000
)

// Searcher is a back end.
type Searcher interface {
	Search(context.Context, Query) (Page, error)
}

// Query selects messages. Every field that is set must match.
type Query struct {
	ID        timeline.ID
	Account   string
	Direction string   // outbound, inbound or receipt
	Error     string   // the carrier's code for the final state; case and leading zeros do not matter
	Words     []string // of the text, from [Words]
	To, From  string   // as typed
	Carrier   string
	CarrierID string // case and leading zeros do not matter
	Reference string // the application's own, exactly
	// State selects one state. Receipts that were parked and then matched are on
	// their message's timeline, so only a query for their state returns them.
	State          timeline.State
	Group, ReplyTo timeline.ID
	Since, Until   time.Time // of acceptance; Until is excluded

	Cursor timeline.ID // from the page before
	Limit  int

	Code string // of a refusal
}

// Page is one stretch of a search's results.
type Page struct {
	Messages []Message
	// Cursor continues the search. It is zero when there is no more.
	Cursor timeline.ID
	// StoppedEarly is set if the back end reached its bound on work before the
	// page was full. The cursor goes on from there.
	StoppedEarly bool
}

// PageSize returns the limit within its bounds.
func (q *Query) PageSize() int { return min(cmp.Or(max(q.Limit, 0), DefaultLimit), MaxLimit) }

// Range returns the ids to search: from low, up to but without high.
func (q *Query) Range() (low, high timeline.ID) {
	low = max(timeline.FirstID(timeline.At(q.Since)), q.Group)
	high = cmp.Or(q.Cursor, math.MaxUint64)
	if !q.Until.IsZero() {
		high = min(high, timeline.FirstID(timeline.At(q.Until)))
	}
	if q.ID != 0 {
		low, high = max(low, q.ID), min(high, q.ID+1)
	}
	return low, max(low, high)
}

// Matches, with [Query.Says], is the definition of a query's meaning, which both back ends follow.
func (q *Query) Matches(m *timeline.Message) bool {
	low, high := q.Range()
	switch {
	case m.ID < low || m.ID >= high,
		q.Account != "" && m.Account != q.Account,
		q.State != m.State && (q.State != 0 || m.State == timeline.Matched),
		!m.Direction.IsTraffic() && q.State == 0,
		q.Direction != "" && m.Direction.String() != q.Direction,
		q.Error != "" && timeline.CarrierKey(m.Error) != timeline.CarrierKey(q.Error),
		q.Code != "" && m.Refusal != q.Code,
		q.Reference != "" && m.ClientReference != q.Reference,
		q.To != "" && m.To.Key() != timeline.AddressKey(q.To),
		q.From != "" && m.From.Key() != timeline.AddressKey(q.From),
		q.Carrier != "" && m.Carrier() != q.Carrier,
		q.Group != 0 && cmp.Or(m.Group, m.ID) != q.Group,
		q.ReplyTo != 0 && m.ReplyTo != q.ReplyTo:
		return false
	case q.CarrierID == "":
		return true
	}
	for id := range m.CarrierIDs {
		if timeline.CarrierKey(id) == timeline.CarrierKey(q.CarrierID) {
			return true
		}
	}
	return false
}
