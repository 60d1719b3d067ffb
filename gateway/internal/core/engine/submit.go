package engine

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// joinTimeout is how long the next part of a message that an application
	// split may take and still count as the same message.
	joinTimeout = 10 * time.Minute
	// maxLog is the size past which a message takes no event that a peer could repeat for ever.
	maxLog = 512 << 10
	// keptOfRefused is how many octets of a refused message are recorded.
	keptOfRefused = 254
)

// Submission is one message from an application.
type Submission struct {
	*timeline.Envelope
	Carrier, Policy string // if the application names them

	// Refusal may be set by the caller, for a fault that it found. Submit sets either it or ID.
	Refusal *pdu.Refusal
	ID      timeline.ID
}

// Submit takes the messages of one request. Each is accepted or refused by
// itself. done is called once those that were accepted are on the disk, or with
// [ErrUnsure] if that will never be known.
func (e *Engine) Submit(accountName string, request []Submission, done func(error)) {
	e.book.Lock()
	a, closed := e.entrance(accountName)
	clock, accepted, asked := time.Now(), timeline.ID(0), roll{}
	for i := range request {
		s := &request[i]
		s.Account = accountName
		if closed != nil {
			s.Refusal = closed
			continue
		}
		if s.Refusal == nil {
			s.Refusal = e.check(a, s)
		}
		if s.Refusal == nil && asked.ask == nil {
			asked.ask, s.Refusal = e.reader(a, clock).Policy(s.Policy, s.SendAt)
		}
		if s.Refusal == nil {
			e.accept(a, s, clock, accepted, len(request) > 1, &asked)
		}
		if s.Refusal != nil {
			e.refuse(a, s, clock)
		} else if accepted == 0 {
			accepted = s.ID
		}
	}
	if accepted != 0 {
		e.watch(&asked, timeline.At(clock))
		e.answer(a, done, clock)
	}
	e.book.Unlock()
	if accepted == 0 {
		done(nil)
	}
}

// entrance waits for room in the frame, and returns the account or why nothing can be taken now.
func (e *Engine) entrance(name string) (*account, *pdu.Refusal) {
	switch writable := e.book.AwaitRoom(); {
	case e.draining:
		return nil, pdu.Refuse(smpp.StatusQueueFull, "the gateway is stopping")
	case !writable && e.peers != nil:
		return nil, pdu.Refuse(smpp.StatusQueueFull, "the node cannot write its journal; the cluster may have no quorum")
	case !writable || e.room() != disk.Ample:
		return nil, pdu.Refuse(smpp.StatusQueueFull, "the gateway's disk is full or failing")
	case e.accounts[name] == nil:
		return nil, errNoAccount
	}
	return e.accounts[name], nil
}

// check applies the rules that do not depend on load, and routes the message.
func (e *Engine) check(a *account, s *Submission) *pdu.Refusal {
	rule := e.routes.Match(a.Name, s.From.Key(), s.To.Key())
	if s.Carrier != "" && !a.ChooseCarrier {
		return pdu.Refuse(smpp.StatusTLVNotAllowed, "the account may not name a carrier")
	} else if s.Carrier != "" {
		if rule = e.routes.Named(s.Carrier); rule == nil {
			return pdu.Refuse(smpp.StatusInvalidTLVValue, "there is no carrier of that name")
		}
	}
	s.Route, s.Priority = rule.Key, min(s.Priority, byte(a.MaxPriority))
	refusal := pdu.CheckRoute(a.Account, s.From, s.To, len(rule.Carriers) > 0)
	if refusal == nil {
		refusal = e.aim(a, s.Envelope)
	}
	if refusal == nil && e.optedOut(a, s.To) {
		return errOptedOut
	}
	return refusal
}

// accept records s, as a message or as a further part of one, if the account's limits allow.
// In a request of several, group is the first that was accepted, if any.
func (e *Engine) accept(a *account, s *Submission, clock time.Time, group timeline.ID, several bool, asked *roll) {
	now, messages := timeline.At(clock), 1
	var r *db.Record
	if s.Total > 0 && !several {
		if r = e.joinable(s.Envelope, timeline.Outbound, a.Name); r != nil {
			messages = 0
		}
	}
	if s.Refusal = e.admit(a, messages, s.Units, clock); s.Refusal != nil {
		return
	}
	event := timeline.Event{Kind: timeline.KindSegment, Envelope: s.Envelope}
	if s.Total > 0 {
		event.Due = now.Add(joinTimeout)
	}
	if r == nil {
		r, event.Kind = e.book.New(now), timeline.KindAccepted
		asked.add(r, s.Envelope)
	}
	if several {
		if s.Group = group; group == 0 {
			s.Group = r.ID
		}
	}
	a.stamp(s.Envelope, now)
	e.record(r, now, &event)
	s.ID = r.ID
}

// joinable returns the newest message that lacks this segment, or nil.
func (e *Engine) joinable(segment *timeline.Envelope, d timeline.Direction, origin string) *db.Record {
	for r := range e.book.WithHandle(segment.JoinKey(d, origin)) {
		if r.Lacks(segment.Seq) && r.Size() < maxLog && r.Group == 0 {
			return r
		}
	}
	return nil
}

// refuse makes a refusal searchable. Nobody waits for it to be stored.
func (e *Engine) refuse(a *account, s *Submission, clock time.Time) {
	e.stats.Refusals++
	if !a.refusals.AllowN(clock, 1) {
		return
	}
	now, kept := timeline.At(clock), *s.Envelope
	kept.DropText = a.DropText
	kept.Content.Data, kept.TLVs = kept.Content.Data[:min(len(kept.Content.Data), keptOfRefused)], nil
	e.record(e.book.New(now), now, &timeline.Event{Kind: timeline.KindRefused, Envelope: &kept, Status: uint32(s.Refusal.Status), Reason: s.Refusal.Reason})
}
