package engine

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// parkFor is how long a receipt is looked up again, at growing intervals, before it counts as unmatched.
	parkFor = time.Minute
	// maxParked bounds the ids that are watched for in responses. Receipts past it wait for their timers.
	maxParked = 100_000

	overtaking correlate.Miss = "it may be about a part whose response has not come yet"
	unasked    correlate.Miss = "its message may be in a journal that could not be asked"
	overfull   correlate.Miss = "its message's timeline is full"
)

func (e *Engine) park(c *carrier, receipt *correlate.Receipt, sm *smpp.DeliverSM, miss correlate.Miss, now timeline.Time) {
	r := e.book.New(now)
	event := timeline.Event{
		Kind: timeline.KindParked, Envelope: pdu.Stray(sm), Carrier: c.Name, CarrierID: receipt.TLVID, TextID: receipt.TextID,
		State: receipt.State, Error: receipt.Error, Reason: string(miss), Due: now.Add(time.Second),
	}
	event.Raw, event.RawTLVs = pdu.Raw(sm)
	e.record(r, now, &event)
	if miss == correlate.NoID || miss == overfull {
		e.record(r, now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Unmatched, Reason: string(miss)})
	} else if len(c.parked) < maxParked {
		for _, key := range c.matcher.Keys(receipt) {
			c.parked[key] = append(c.parked[key], r.ID)
		}
	}
}

// unparkFor retries, in the order that they came, the receipts that name an id which a response has just given.
func (e *Engine) unparkFor(c *carrier, key string, clock time.Time) {
	ids := c.parked[key]
	if ids == nil {
		return
	}
	delete(c.parked, key)
	for _, id := range ids {
		if r := e.book.Get(id); r != nil && r.State == timeline.Parked {
			e.unpark(r, clock, responseCame)
		}
	}
}

// An occasion is why a parked receipt is looked up again.
type occasion byte

const (
	responseCame occasion = iota
	timerDue
	noOtherClaim // its timer is due, and the other journals have been asked
)

// unpark looks a parked receipt up again. If its timer is due and it still has no match, it waits longer or is given up on.
func (e *Engine) unpark(parked *db.Record, clock time.Time, why occasion) {
	now, sm, c := timeline.At(clock), pdu.Unpark(parked.Message), e.carriers[parked.Origin.Carrier]
	if c == nil {
		e.record(parked, now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Unmatched, Reason: "its carrier is no longer configured"})
		return
	}
	receipt, _ := c.Receipts.Dialect.Read(sm)
	came := parked.AcceptedAt.Add(time.Millisecond).UTC()
	l := lookup{Engine: e, carrier: c, receipt: &receipt, now: now}
	if l.match(); !l.found.Certain {
		l.askStore(came)
	}
	if !l.found.Certain && why == timerDue && e.peers != nil {
		e.seek(parked, c, sm, now)
		return
	}
	switch {
	case l.miss == "":
		l.apply(sm)
		e.record(parked, now, &timeline.Event{Kind: timeline.KindMatched, Other: l.found.Message.ID})
	case why == responseCame:
		return
	case receipt.Unflagged && !c.awaitsAnswer(&receipt, came):
		e.record(parked, now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Unmatched, Reason: "it only looks like a receipt, and is passed on as a handset's message"})
		e.takeInbound(c, pdu.ReadDeliver(sm, c.Alphabet), now)
	case clock.Sub(came) < parkFor || c.awaitsAnswer(&receipt, came):
		e.parkLonger(parked, now)
		return
	default:
		e.record(parked, now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Unmatched, Reason: string(l.miss)})
	}
	c.unwatch(&receipt, parked.ID)
}

func (e *Engine) parkLonger(parked *db.Record, now timeline.Time) {
	e.record(parked, now, &timeline.Event{Kind: timeline.KindRetried, Due: now.Add(backoff(4*time.Second, 2*parked.Tries, parkFor))})
}

// unwatch stops looking for a parked receipt's ids in responses.
func (c *carrier) unwatch(receipt *correlate.Receipt, parked timeline.ID) {
	for _, key := range c.matcher.Keys(receipt) {
		if c.parked[key] = slices.DeleteFunc(c.parked[key], func(id timeline.ID) bool { return id == parked }); len(c.parked[key]) == 0 {
			delete(c.parked, key)
		}
	}
}
