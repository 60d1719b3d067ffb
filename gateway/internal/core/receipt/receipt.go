// Package receipt puts each of a carrier's receipts on the timeline of its message.
//
// A receipt is looked up among the messages in memory, then through the correlation bucket, and then under the
// store's key. The last two are read in batches, outside any transaction and off the carrier's link. Receipts
// are applied in the order that they came. One with no match is parked and tried again, and is never dropped.
//
// Unless a method says otherwise, it is called in a transaction.
package receipt

import (
	"context"
	"time"

	"github.com/gammazero/deque"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Table is the correlation bucket; see [correlate.Table].
type Table interface {
	Put(context.Context, []correlate.Row) error
	Get(context.Context, []*correlate.Row) error
}

// Flights are the parts that await their responses.
type Flights interface {
	AwaitsResponse(carrier string, by time.Time, concerns func(from, to string) bool) bool
}

// Failover decides whether a failure sends a message to another carrier.
type Failover interface {
	FailsOver(tx *db.Tx, r *db.Record, carrier string, state timeline.State, code string) bool
}

// Inbox takes what only looked like a receipt.
type Inbox interface {
	Take(tx *db.Tx, c *settings.Carrier, m *timeline.Envelope)
}

// Peers are the other journals of a cluster.
type Peers interface {
	// Seek gives a parked receipt to the journal with the best claim, if that is another. It neither blocks nor calls done itself.
	Seek(carrier string, raw link.Raw, done func(link.Claim))
}

// Options configure [New].
type Options struct {
	DB       *db.DB
	Settings *settings.Current
	Table    Table
	Flights  Flights
	Failover Failover
	Inbox    Inbox
	Peers    Peers // nil for a single gateway
	// Read reads a parked receipt again, as its carrier's settings now say.
	Read func(*settings.Carrier, link.Raw) link.Delivery
}

// Stats count what has happened since the start.
type Stats struct {
	Matches     [sources]uint64
	BucketPuts  uint64 // parts put into the correlation bucket
	TableErrors uint64
}

// Matcher takes the receipts of one journal.
type Matcher struct {
	Options
	Stats Stats

	carriers map[string]*carrier
	arrivals []*arrival // that wait to be looked up, bounded by what the links may owe and by maxRetrying
	reading  int        // the first of those, which are in a batch
	arrived  chan struct{}
	retrying map[timeline.ID]struct{} // parked receipts whose timers have been taken from their queue
	applied  int                      // since the last tick

	// Rows for the bucket, in the order of sending: those that are younger than putAfter, and those whose message was in memory after that.
	young, resident deque.Deque[pendingRow]
}

// carrier is what has been learned of one carrier's receipts.
type carrier struct {
	*settings.Carrier
	ids    correlate.Matcher
	parked map[string][]timeline.ID // receipts that may have overtaken their response, by carrier key
}

// An arrival is a receipt that waits to be looked up.
type arrival struct {
	link.Delivery
	carrier *carrier
	came    time.Time

	// One that is new has these.
	terms link.Terms
	done  func(link.Claim)
	// One that is parked has these.
	parked   timeline.ID
	occasion occasion

	inMemory bool              // its match was certain, so nothing needs to be read
	ids      correlate.Matcher // a copy of the carrier's, for use outside a transaction
	rows     []correlate.Row   // its likely keys, and then what the bucket has under them
}

// New returns a matcher. [Matcher.Resolve] and [Matcher.FillBucket] must run beside it.
func New(o Options) *Matcher {
	return &Matcher{Options: o, carriers: make(map[string]*carrier), arrived: make(chan struct{}, 1), retrying: make(map[timeline.ID]struct{})}
}

// carrier returns nil for one that is not configured.
func (m *Matcher) carrier(name string) *carrier {
	configured := m.Settings.Load().Carrier(name)
	if configured == nil {
		delete(m.carriers, name)
		return nil
	}
	c := m.carriers[name]
	if c == nil {
		c = &carrier{ids: correlate.Matcher{Carrier: name}, parked: make(map[string][]timeline.ID)}
		m.carriers[name] = c
	}
	c.Carrier = configured
	c.ids.Dialect = configured.Dialect
	return c
}

// Take applies a receipt of a configured carrier at once if its part is in memory. Any other queues for
// [Matcher.Resolve], and so does one that would otherwise overtake those. done may be called in a transaction.
func (m *Matcher) Take(tx *db.Tx, d *link.Delivery, terms link.Terms, done func(link.Claim)) {
	c := m.carrier(d.Carrier)
	l := m.newLookup(tx, &c.ids, &d.Receipt)
	l.match()
	if l.found.Certain && len(m.arrivals) == 0 && terms.AtLeast <= link.Certain {
		tx.MayGather()
		m.apply(tx, c, d, l)
		acknowledge(tx, l.found.Message.ID, done)
		return
	}
	a := &arrival{Delivery: *d, carrier: c, came: tx.Clock(), terms: terms, done: done, inMemory: l.found.Certain}
	if !a.inMemory && terms.Table {
		for _, key := range c.ids.LikelyKeys(&d.Receipt) {
			a.rows = append(a.rows, correlate.Row{Carrier: c.Name, Key: key})
		}
	}
	m.enqueue(a)
}

// Load returns how many receipts were applied since it was last called, and how many wait to be looked up.
func (m *Matcher) Load() (applied, waiting int) {
	applied, m.applied = m.applied, 0
	return applied, len(m.arrivals)
}

// Idle reports whether no receipt waits to be looked up.
func (m *Matcher) Idle() bool { return len(m.arrivals) == 0 }

// acknowledge reports a receipt as taken, once that is on the disk.
func acknowledge(tx *db.Tx, message timeline.ID, done func(link.Claim)) {
	tx.Answer(func(err error) { done(link.Claim{Taken: err == nil, Unable: err != nil, Message: message}) })
}

// decide applies or parks a new receipt, unless it is a handset's message after all, or its terms leave it to another journal.
func (m *Matcher) decide(tx *db.Tx, a *arrival, l *lookup) {
	if a.terms.AtLeast > link.NoClaim {
		if claim := m.claim(a, l); claim.Grade < a.terms.AtLeast {
			a.done(claim)
			return
		}
	}
	var matched timeline.ID
	switch {
	case a.terms.Park && !l.found.Certain && l.miss != correlate.NoID:
		m.park(tx, a, unasked)
	case l.miss == "":
		matched = l.found.Message.ID
		m.apply(tx, a.carrier, &a.Delivery, l)
	case a.Receipt.Unflagged && !m.mayHaveOvertaken(a):
		m.Inbox.Take(tx, a.carrier.Carrier, a.Message)
	default:
		m.park(tx, a, l.miss)
	}
	acknowledge(tx, matched, a.done)
}

// claim grades a lookup. The look through every part in flight is made only when claims are compared.
func (m *Matcher) claim(a *arrival, l *lookup) link.Claim {
	c := link.Claim{Elsewhere: l.elsewhere}
	if l.found.Message != nil {
		c.Message = l.found.Message.ID
		c.Grade = link.Doubtful
	}
	switch {
	case l.found.Certain:
		c.Grade = link.Certain
	case l.found.Message != nil && !l.found.Doubtful:
		c.Grade = link.Likely
	case a.terms.AtLeast == link.ClaimOnly && a.Receipt.Ack == 0 && m.mayHaveOvertaken(a):
		c.Grade = link.Overtaking
	}
	return c
}

// mayHaveOvertaken reports whether a receipt may be about a part whose response is still on its way.
func (m *Matcher) mayHaveOvertaken(a *arrival) bool {
	return m.Flights.AwaitsResponse(a.carrier.Name, a.came, func(from, to string) bool {
		return a.carrier.Dialect.AnyDestination || a.Receipt.MayConcern(from, to)
	})
}

// apply puts a receipt on the timeline of the message that was found.
func (m *Matcher) apply(tx *db.Tx, c *carrier, d *link.Delivery, l *lookup) {
	r := l.record()
	receipt := &d.Receipt
	event := timeline.Event{
		Kind: timeline.KindReceipt, Attempt: l.found.Attempt, Part: l.found.Part,
		State: receipt.State, Error: receipt.Error, Raw: d.Raw.Text, RawTLVs: d.Raw.TLVs,
	}
	if receipt.Ack != 0 {
		event.Kind = timeline.KindAck
		event.Envelope = &timeline.Envelope{Wishes: receipt.Ack, TLVs: d.Message.TLVs}
		if receipt.TextID == "" {
			event.Envelope.Content = d.Message.Content
		}
	} else if receipt.State > timeline.Delivered {
		event.Reroute = m.Failover.FailsOver(tx, r, c.Name, receipt.State, receipt.Error)
	}
	m.applied++
	m.Stats.Matches[l.source()]++
	c.ids.Learn(l.found)
	tx.Record(r, event)
	c.coverParts(tx, r, event.Attempt)
}
