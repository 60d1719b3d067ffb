package dispatch

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// A part keeps its place in the queue for this many failures that were the
	// link's. After that the part itself may be the cause, and it backs off.
	promptTries = 3
	maxBackoff  = 5 * time.Minute
)

// Outcomes decides what follows from how a part fared: a wait for its receipt, another try, another carrier, or the end.
type Outcomes struct {
	carriers *Carriers
	routes   *route.Current
	settings *settings.Current
}

// record ends a flight. Its slot is free from now on, but what takes the slot
// leaves only after this event is synced, which bounds the parts in doubt.
func (o Outcomes) record(tx *db.Tx, f *flight, result link.Result) {
	defer tx.Unpin(f.message)
	if result.Outcome == link.Accepted && len(f.link.flights) < f.link.room() && f.link.carrier.failures == 0 {
		tx.MayWait() // no message waits for this slot, or for this sign of life
	}
	f.link.endFlight(f, result, tx.Clock())
	switch r := tx.Pinned(f.message); {
	case r == nil:
		tx.Wake()
	case r.Attempts[f.attempt].Whole:
		o.recordWhole(tx, r, f, result)
	default:
		o.recordPart(tx, r, f, result)
	}
}

// recordPart records the event that a result is for the flight's part.
func (o Outcomes) recordPart(tx *db.Tx, r *db.Record, f *flight, result link.Result) {
	l := f.link
	var event timeline.Event
	switch {
	case result.Outcome == link.Accepted:
		event = timeline.Event{Kind: timeline.KindSent, CarrierID: result.CarrierID}
		event.Due, event.Reroute = o.receiptDue(tx, r, l.carrier)
		if l.carrier.PollAfter > 0 {
			event.PollAt = tx.Now().Add(l.carrier.PollAfter)
		}
		addCost(tx, &event, r, l.carrier, f.attempt)
	case result.Outcome == link.Refused:
		event = o.refused(tx, r, f, result)
	case result.Outcome == link.InDoubt:
		event = o.inDoubt(tx, r, l.carrier, f.attempt, result.Reason)
	case result.About == link.AboutMessage:
		event = timeline.Event{Kind: timeline.KindFailed, Error: result.Error, Reason: result.Reason}
	default:
		event = timeline.Event{Kind: timeline.KindDeferred, Reason: result.Reason}
	}
	event.Attempt, event.Part = f.attempt, f.part
	if event.Kind != timeline.KindSent {
		l.carrier.troubles[l.bind] = Trouble{At: tx.Now(), Reason: event.Reason}
	}
	tx.Record(r, event)
}

// receiptDue returns when the wait for a part's receipt ends, and whether another carrier is tried then.
func (o Outcomes) receiptDue(tx *db.Tx, r *db.Record, c *carrier) (due timeline.Time, reroute bool) {
	if rule := o.alternative(tx, r, c.Name); rule != nil && rule.FailoverAfter > 0 {
		if due := tx.Now().Add(rule.FailoverAfter); due < r.Expires {
			return due, true
		}
	}
	if r.ValidityChosen() {
		return max(tx.Now(), r.Expires).Add(c.ReceiptTimeout), false
	}
	return tx.Now().Add(c.ReceiptTimeout), false
}

// alternative returns r's rule if that has another carrier left to try, and otherwise nil.
func (o Outcomes) alternative(tx *db.Tx, r *db.Record, current string) *route.Rule {
	rule, _ := o.routes.Load().For(r.Message)
	if r.State.Final() || r.Redacted || r.Expires <= tx.Now() || !rule.HasOther(r.Avoid, current) {
		return nil
	}
	if !rule.Affords(o.settings.Load(), route.SubjectOf(&r.Envelope), r.Avoid, current, tx.Clock()) {
		return nil
	}
	return rule
}

// FailsOver reports whether a carrier's receipt of a failure sends the message to another carrier.
func (o Outcomes) FailsOver(tx *db.Tx, r *db.Record, carrier string, state timeline.State, code string) bool {
	rule := o.alternative(tx, r, carrier)
	return rule != nil && rule.FailsOver(0, state, code) && !o.carriers.byName[carrier].isFinal(code)
}

// MayFailOver reports whether a receipt that is yet to come could send the message to another carrier.
func (o Outcomes) MayFailOver(tx *db.Tx, r *db.Record) bool {
	rule := o.alternative(tx, r, r.Carrier())
	return rule != nil && slices.ContainsFunc(rule.FailoverOn, func(t settings.Trigger) bool { return t.Status == 0 })
}

func (o Outcomes) refused(tx *db.Tx, r *db.Record, f *flight, result link.Result) timeline.Event {
	event := timeline.Event{Kind: timeline.KindFailed, Status: result.Status, Reason: result.Reason}
	event.Reroute = o.refusalFailsOver(tx, r, f.link.carrier, result)
	switch {
	case event.Reroute || !result.Temporary:
		event.Error = result.Error
	case result.About == link.AboutRate, result.About == link.AboutAccount:
		event.Kind = timeline.KindDeferred
		event.Due = retryAt(tx, r, f.attempt, promptTries, time.Second)
	default:
		event.Kind = timeline.KindDeferred
		event.Due = retryAt(tx, r, f.attempt, 0, 2*time.Second)
	}
	return event
}

func (o Outcomes) refusalFailsOver(tx *db.Tx, r *db.Record, c *carrier, result link.Result) bool {
	switch rule := o.alternative(tx, r, c.Name); {
	case rule == nil, c.isFinal(result.Error):
		return false
	case result.Temporary:
		return rule.FailsOver(result.Status, 0, result.Error)
	case result.TryAnother, rule.FailsOver(result.Status, timeline.Rejected, result.Error):
		return true
	default: // a failing carrier's refusal says little about the message
		return c.failing() && result.About == link.AboutLink && o.anotherWorks(tx, r, c, rule)
	}
}

func (o Outcomes) anotherWorks(tx *db.Tx, r *db.Record, c *carrier, rule *route.Rule) bool {
	return slices.ContainsFunc(rule.Carriers, func(other settings.Target) bool {
		return other.Name != c.Name && !timeline.Avoids(r.Avoid, other.Name) && o.carriers.health(other.Name, tx.Clock(), r.Node) < route.Failing
	})
}

// retryAt is zero, which keeps the message's place, for the first prompt tries.
func retryAt(tx *db.Tx, r *db.Record, attempt, prompt int, first time.Duration) timeline.Time {
	tries := r.Tries / len(r.Attempts[attempt].Parts)
	if tries < prompt {
		return 0
	}
	return tx.Now().Add(sleep.Backoff(first, tries-prompt, maxBackoff))
}

// inDoubt returns the event for a part that the carrier may or may not have. c is nil if it has been removed.
func (o Outcomes) inDoubt(tx *db.Tx, r *db.Record, c *carrier, attempt int, why string) timeline.Event {
	event := timeline.Event{Kind: timeline.KindInDoubt}
	if c != nil && c.WaitInDoubt {
		event.State = timeline.Sent
		event.Reason = why + "; it is not sent again"
		event.Due, event.Reroute = o.receiptDue(tx, r, c)
		addCost(tx, &event, r, c, attempt)
	} else {
		event.Reason = why + "; sending it again may duplicate it"
		event.Due = retryAt(tx, r, attempt, promptTries, time.Second)
	}
	return event
}

// Recover puts the parts in doubt that were in flight when the last run ended. It runs transactions of its own, before the first tick.
func (o Outcomes) Recover(d *db.DB) {
	for loading := true; loading; {
		loading = false
		d.ReadAhead()
		d.Do(func(tx *db.Tx) {
			for q := range tx.Queues() {
				if q.Task != timeline.Flight {
					continue
				}
				for r := q.Peek(db.Forever); r != nil; r = q.Peek(db.Forever) { // whatever the clock says now
					o.endFlights(tx, r)
				}
				loading = loading || q.Loading()
			}
		})
	}
}

func (o Outcomes) endFlights(tx *db.Tx, r *db.Record) {
	for attempt := range r.Attempts {
		for part, p := range r.Attempts[attempt].Parts {
			if p.Step != timeline.InFlight {
				continue
			}
			c := o.carriers.byName[r.Attempts[attempt].Carrier]
			event := o.inDoubt(tx, r, c, attempt, "the gateway stopped before the carrier's answer was stored")
			event.Attempt, event.Part = attempt, part
			tx.Record(r, event)
		}
	}
}
