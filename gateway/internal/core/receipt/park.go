package receipt

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// parkFor is how long a receipt is looked up again, at growing intervals, before it counts as unmatched.
	parkFor = time.Minute
	// maxParked bounds the ids that are watched for in responses. Receipts past it wait for their timers.
	maxParked = 100_000
	// maxRetrying bounds the parked receipts that are looked up again at a time, here or in other journals.
	maxRetrying = 20_000

	overtaking correlate.Miss = "it may be about a part whose response has not come yet"
	unasked    correlate.Miss = "its message may be in a journal that could not be asked"
	overfull   correlate.Miss = "its message's timeline is full"
)

// An occasion is why a parked receipt is looked up again.
type occasion byte

const (
	responseCame occasion = iota
	timerDue
	noOtherClaim // its timer is due, and the other journals have been asked
)

func (m *Matcher) park(tx *db.Tx, a *arrival, miss correlate.Miss) {
	r := tx.New()
	c := a.carrier
	tx.Record(r, timeline.Event{
		Kind: timeline.KindParked, Envelope: a.Raw.Envelope(), Carrier: c.Name, CarrierID: a.Receipt.TLVID, TextID: a.Receipt.TextID,
		State: a.Receipt.State, Error: a.Receipt.Error, Raw: a.Raw.Text, RawTLVs: a.Raw.TLVs, Reason: string(miss), Due: tx.Now().Add(time.Second),
	})
	if miss == correlate.NoID || miss == overfull {
		giveUp(tx, r, string(miss))
	} else if len(c.parked) < maxParked {
		for _, key := range c.ids.Keys(&a.Receipt) {
			c.parked[key] = append(c.parked[key], r.ID)
		}
	}
}

func giveUp(tx *db.Tx, parked *db.Record, why string) {
	tx.Record(parked, timeline.Event{Kind: timeline.KindClosed, State: timeline.Unmatched, Reason: why})
}

func parkLonger(tx *db.Tx, parked *db.Record) {
	tx.Record(parked, timeline.Event{Kind: timeline.KindRetried, Due: tx.Now().Add(sleep.Backoff(4*time.Second, 2*parked.Tries, parkFor))})
}

// Sent follows the event in which a carrier took a part. The receipts that came ahead of it are tried again, in the order that they came.
func (m *Matcher) Sent(tx *db.Tx, r *db.Record, e *timeline.Event) {
	c := m.carrier(r.Attempts[e.Attempt].Carrier)
	if c == nil {
		return
	}
	c.coverParts(tx, r, e.Attempt)
	if e.CarrierID == "" {
		return
	}
	key := timeline.CarrierKey(e.CarrierID)
	m.putInBucketLater(pendingRow{at: tx.Now(), record: r, attempt: e.Attempt, part: e.Part, carrier: c.Name, key: key})
	early := c.parked[key]
	if early == nil {
		return
	}
	delete(c.parked, key)
	for _, id := range early {
		if parked := tx.Message(id); parked != nil && parked.State == timeline.Parked {
			m.retry(tx, c, parked, responseCame)
		}
	}
}

// OnTimer acts on a parked receipt whose time has come, which is at the front of q.
func (m *Matcher) OnTimer(tx *db.Tx, q *db.Queue, parked *db.Record) {
	_, retrying := m.retrying[parked.ID]
	switch c := m.carrier(parked.Origin.Carrier); {
	case retrying:
		q.Skip()
	case c == nil:
		giveUp(tx, parked, "its carrier is no longer configured")
	case len(m.retrying) >= maxRetrying:
		parkLonger(tx, parked)
	default:
		m.retrying[parked.ID] = struct{}{}
		q.Skip()
		m.retry(tx, c, parked, timerDue)
	}
}

// retry looks a parked receipt up again: at once if its part is in memory, and otherwise through [Matcher.Resolve].
func (m *Matcher) retry(tx *db.Tx, c *carrier, parked *db.Record, why occasion) {
	a := &arrival{
		Delivery: m.Read(c.Carrier, link.RawOf(parked.Message)), carrier: c,
		came: parked.AcceptedAt.Add(time.Millisecond).UTC(), parked: parked.ID, occasion: why,
	}
	l := m.newLookup(tx, &c.ids, &a.Receipt)
	l.match()
	if l.found.Certain {
		m.decideParked(tx, a, l)
	} else {
		m.enqueue(a)
	}
}

// decideParked applies a parked receipt that has found its message. If its timer is due and it has not, it waits longer or is given up on.
func (m *Matcher) decideParked(tx *db.Tx, a *arrival, l *lookup) {
	if a.occasion != responseCame {
		delete(m.retrying, a.parked)
	}
	parked := tx.Message(a.parked)
	switch {
	case parked == nil || parked.State != timeline.Parked:
	case !l.found.Certain && a.occasion == timerDue && m.Peers != nil:
		m.seek(a)
		return
	case l.miss == "":
		matched := l.found.Message.ID
		m.apply(tx, a.carrier, &a.Delivery, l)
		tx.Record(parked, timeline.Event{Kind: timeline.KindMatched, Other: matched})
	case a.occasion == responseCame:
		return
	case a.Receipt.Unflagged && !m.mayHaveOvertaken(a):
		giveUp(tx, parked, "it only looks like a receipt, and is passed on as a handset's message")
		m.Inbox.Take(tx, a.carrier.Carrier, a.Message)
	case tx.Clock().Sub(a.came) < parkFor || m.mayHaveOvertaken(a):
		parkLonger(tx, parked)
		return
	default:
		giveUp(tx, parked, string(l.miss))
	}
	a.stopWatching()
}

// seek asks the other journals about a parked receipt. It stays parked until one
// has stored it, which makes parking the outbox for a journal that is away.
func (m *Matcher) seek(a *arrival) {
	m.retrying[a.parked] = struct{}{}
	m.Peers.Seek(a.carrier.Name, a.Raw, func(claim link.Claim) {
		p := m.DB.Prefetch()
		p.Load(a.parked)
		p.Do(func(tx *db.Tx) { m.sought(tx, a, claim) })
	})
}

func (m *Matcher) sought(tx *db.Tx, a *arrival, claim link.Claim) {
	switch parked := tx.Message(a.parked); {
	case tx.Ended() || parked == nil || parked.State != timeline.Parked:
	case claim.Taken:
		tx.Record(parked, timeline.Event{Kind: timeline.KindMatched, Other: claim.Message})
		a.stopWatching()
	case claim.Unable:
		parkLonger(tx, parked)
	default:
		m.retry(tx, a.carrier, parked, noOtherClaim)
		return
	}
	delete(m.retrying, a.parked)
}

// stopWatching ends the look for a parked receipt's ids in responses.
func (a *arrival) stopWatching() {
	c := a.carrier
	for _, key := range c.ids.Keys(&a.Receipt) {
		c.parked[key] = slices.DeleteFunc(c.parked[key], func(id timeline.ID) bool { return id == a.parked })
		if len(c.parked[key]) == 0 {
			delete(c.parked, key)
		}
	}
}
