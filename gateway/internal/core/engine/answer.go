package engine

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// A part keeps its place in the queue for this many failures that were the
	// link's. After that the part itself may be the cause, and it backs off.
	promptTries = 3
	maxBackoff  = 5 * time.Minute
)

// answered records how a submit_sm ended. Its slot is free from now on, but what
// takes the slot leaves only after this event is synced, which bounds the parts in doubt.
func (e *Engine) answered(f *flight, result smpp.Result) {
	clock := time.Now()
	now, link, c := timeline.At(clock), f.link, f.link.carrier
	e.book.Lock()
	defer e.book.Unlock()
	link.land(f)
	r := e.book.Get(f.message)
	if r == nil {
		return
	}
	event := timeline.Event{Attempt: f.attempt, Part: f.part}
	bad, unwritable := errors.AsType[*smpp.BodyError](result.Err)
	switch {
	case result.Outcome == smpp.Accepted:
		link.heard = clock
		link.succeeded(clock)
		event.Kind = timeline.KindSent
		if response, ok := result.Body.(*smpp.SubmitSMResp); ok {
			event.CarrierID = strings.TrimSpace(response.MessageID)
		}
		e.awaitReceipt(r, c, now, &event)
	case result.Outcome == smpp.Refused:
		link.heard = clock
		e.refused(r, f, result.Status, clock, &event)
	case result.Outcome == smpp.InDoubt:
		if errors.Is(result.Err, smpp.ErrTimeout) {
			c.strike(failingAfter/3+1, clock)
			e.doubt(r, c, now, "the carrier did not answer in time", &event)
		} else {
			link.down = true
			e.doubt(r, c, now, "the link was lost before the carrier answered", &event)
		}
	case unwritable:
		event.Kind, event.Error, event.Reason = timeline.KindFailed, statusCode(bad.Status), bad.Reason
	default:
		link.down = link.down || !errors.Is(result.Err, smpp.ErrWindowFull)
		event.Kind, event.Reason = timeline.KindDeferred, "the link closed before the part left"
	}
	e.record(r, now, &event)
	if event.CarrierID != "" {
		key := timeline.CarrierKey(event.CarrierID)
		e.fileLater(unfiled{now, r, f.attempt, f.part, c.Name, key})
		e.unparkFor(c, key, clock)
	}
}

// awaitReceipt sets when, and how, the wait for a part's receipt ends.
func (e *Engine) awaitReceipt(r *db.Record, c *carrier, now timeline.Time, event *timeline.Event) {
	event.Due = now.Add(c.Receipts.Timeout.Duration)
	if r.OwnValidity {
		event.Due = max(now, r.Expires).Add(c.Receipts.Timeout.Duration)
	}
	if rule := e.alternative(r, c.Name, now); rule != nil && rule.FailoverAfter.Duration > 0 {
		if due := now.Add(rule.FailoverAfter.Duration); due < r.Expires {
			event.Due, event.Reroute = due, true
		}
	}
}

// alternative returns r's rule if that has another carrier left to try, and otherwise nil.
func (e *Engine) alternative(r *db.Record, current string, now timeline.Time) *route.Rule {
	rule := e.routes.ByKey(r.Route)
	if rule == nil {
		rule = e.routes.Match(r.Account, r.From.Key(), r.To.Key())
	}
	if r.State.Final() || r.Expires <= now || !rule.HasOther(r.Avoid, current) {
		return nil
	}
	return rule
}

func (e *Engine) refused(r *db.Record, f *flight, status smpp.Status, clock time.Time, event *timeline.Event) {
	now, c := timeline.At(clock), f.link.carrier
	event.Status, event.Reason = uint32(status), fmt.Sprintf("%v: %s", status, status.Meaning())
	temporary, throttled := c.Retries(status), status == smpp.StatusThrottled
	if !temporary || (!throttled && !c.failing()) || f.link.slow(f, clock) {
		c.strike(1, clock)
	}
	rule := e.alternative(r, c.Name, now)
	switch {
	case rule != nil && (rule.FailsOver(status, 0, "") || (!temporary && (rule.FailsOver(status, timeline.Rejected, "") || e.excused(c, rule, r, clock)))):
		event.Kind, event.Error, event.Reroute = timeline.KindFailed, statusCode(status), true
	case !temporary:
		event.Kind, event.Error = timeline.KindFailed, statusCode(status)
	case throttled:
		event.Kind, event.Due = timeline.KindDeferred, retryAt(r, f.attempt, now, promptTries, time.Second)
	default:
		event.Kind, event.Due = timeline.KindDeferred, retryAt(r, f.attempt, now, 0, 2*time.Second)
	}
}

// excused reports whether a refusal says more about a failing carrier than about the message, and another is working.
func (e *Engine) excused(c *carrier, rule *route.Rule, r *db.Record, clock time.Time) bool {
	if !c.failing() {
		return false
	}
	for _, target := range rule.Carriers {
		if other := e.carriers[target.Name]; other != c && !timeline.Avoids(r.Avoid, target.Name) && e.heldHealth(&turn{clock: clock}, target.Name, r.Node) < route.Failing {
			return true
		}
	}
	return false
}

// retryAt is zero, which keeps the message's place, for the first prompt tries.
func retryAt(r *db.Record, attempt int, now timeline.Time, prompt int, first time.Duration) timeline.Time {
	tries := r.Tries / len(r.Attempts[attempt].Parts)
	if tries < prompt {
		return 0
	}
	return now.Add(backoff(first, tries-prompt, maxBackoff))
}

// doubt makes the event for a part that the carrier may or may not have. c may be nil.
func (e *Engine) doubt(r *db.Record, c *carrier, now timeline.Time, why string, event *timeline.Event) {
	event.Kind = timeline.KindInDoubt
	if c != nil && c.InDoubt == "wait" {
		event.State, event.Reason = timeline.Sent, why+"; it is not sent again"
		e.awaitReceipt(r, c, now, event)
	} else {
		event.Due, event.Reason = retryAt(r, event.Attempt, now, promptTries, time.Second), why+"; sending it again may duplicate it"
	}
}

// doubtFlights ends the flights of the last run.
func (e *Engine) doubtFlights(now timeline.Time) {
	for lane := range e.book.Lanes(now) {
		if lane.Task != timeline.Flight {
			continue
		}
		// Whatever the clock says now, all of them are due.
		for r := lane.Peek(store.End().Due - 1); r != nil; r = lane.Peek(store.End().Due - 1) {
			for i := range r.Attempts {
				for a := &r.Attempts[i]; a.Next(timeline.InFlight) >= 0; {
					event := timeline.Event{Attempt: i, Part: a.Next(timeline.InFlight)}
					e.doubt(r, e.carriers[a.Carrier], now, "the gateway stopped before the carrier's answer was stored", &event)
					e.record(r, now, &event)
				}
			}
		}
	}
}

// statusCode is the error code that an application gets for a refused submit_sm: the status, in decimal.
func statusCode(s smpp.Status) string { return fmt.Sprintf("%03d", uint32(s)) }
