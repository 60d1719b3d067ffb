package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/smpp"
)

var errOptedOut = pdu.Refuse(smpp.StatusSubmitFailed, "the recipient has opted out")

// optedOut takes a nil account, whose messages outlive it.
func (e *Engine) optedOut(a *account, to timeline.Address) bool {
	return a != nil && a.OptOut && e.book.First(timeline.OptOutHandle(a.Name, to.Key())) != nil
}

// obey acts on a message that is just a stop or start word, and reports whether it
// said to stop. "Stop the pump" is no opt-out.
func (e *Engine) obey(a *account, inbound *db.Record, phrase string, now timeline.Time) bool {
	if a == nil || !a.OptOut {
		return false
	}
	phrase = strings.TrimSuffix(strings.TrimPrefix(phrase, "PLEASE "), " PLEASE")
	stop := slices.Contains(a.StopWords, phrase)
	if stop || slices.Contains(a.StartWords, phrase) {
		e.decree(Decree{Subject: Subject{Name: a.Name}, Handset: inbound.From.Key(), Out: stop, Message: inbound.ID, Reason: "the handset sent " + phrase}, now)
	}
	return stop
}

// setOptOut begins or lifts an opt-out, unless it is so already.
func (e *Engine) setOptOut(d Decree, now timeline.Time) {
	event := &timeline.Event{Other: d.Message, Reason: d.Reason}
	switch r := e.book.First(timeline.OptOutHandle(d.Name, d.Handset)); {
	case d.Out && r == nil:
		event.Kind, event.Envelope = timeline.KindOptedOut, &timeline.Envelope{Account: d.Name, To: timeline.Address{Addr: d.Handset}}
		e.record(e.book.New(now), d.At, event)
	case !d.Out && r != nil:
		event.Kind, event.State = timeline.KindClosed, timeline.Closed
		e.record(r, now, event)
	}
}

// SetOptOut adds a handset to an account's list, or takes it off.
func (e *Engine) SetOptOut(ctx context.Context, account, handset string, out bool) error {
	return e.commit(ctx, func(now timeline.Time) error {
		e.decree(Decree{Subject: Subject{Name: account}, Handset: handset, Out: out, Reason: "set through the API"}, now)
		return nil
	})
}

// OptOut returns the id of a handset's opt-out, or zero if it has none.
func (e *Engine) OptOut(account, handset string) timeline.ID {
	e.book.Lock()
	defer e.book.Unlock()
	if r := e.book.First(timeline.OptOutHandle(account, handset)); r != nil {
		return r.ID
	}
	return 0
}
