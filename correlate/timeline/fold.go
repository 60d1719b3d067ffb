package timeline

import (
	"errors"
	"fmt"
)

// ErrIllegal reports an event that cannot happen to the message as it stands.
var ErrIllegal = errors.New("illegal event")

// Apply folds e into m. It returns what the event turned out to be, which
// differs from e.Kind only for a suppressed receipt. On an error m is unchanged.
func (m *Message) Apply(e *Event) (Kind, error) {
	if !m.allows(e) {
		return 0, fmt.Errorf("%w: kind %d as event %d of %v, which is %v and owned by %v", ErrIllegal, e.Kind, m.Events, m.ID, m.State, m.Owner())
	}
	m.Events++
	kind := e.Kind
	switch kind {
	case KindAccepted, KindRefused, KindReceived, KindParked, KindAsked, KindOptedOut:
		m.begin(e)
	case KindSegment:
		m.addSegment(e.Envelope, e.Due)
	case KindIncomplete:
		m.JoinBy = 0
	case KindReleased:
		m.State = Queued
	case KindRouted:
		m.route(e)
	case KindAssigned:
		m.assign(e)
	case KindDispatched, KindSent, KindDeferred, KindInDoubt, KindFailed:
		m.advance(e)
	case KindRerouted:
		m.abandon(m.Current())
	case KindReceipt:
		kind = m.receive(e)
	case KindAck:
		if seq := m.seq(e.Part); m.wishes(seq)&e.Envelope.Wishes != 0 {
			m.owe(Notice{Kind: AckNotice, Seq: seq, Wish: e.Envelope.Wishes, At: e.At, Ack: e.Envelope})
		}
	case KindReplaced:
		m.replace(e)
	case KindClosed:
		m.close(e)
	case KindNotified, KindGivenUp:
		m.Notified, m.NoticeTries, m.noticeAt = m.Notified+1, 0, 0
		if m.Direction == Inbound && kind == KindNotified {
			m.State, m.FinalAt = Delivered, e.At
		} else if m.Direction == Inbound {
			m.State, m.FinalAt = Expired, e.At
		}
	case KindUnnotified:
		m.NoticeTries, m.noticeAt = m.NoticeTries+1, e.Due
	case KindRetried:
		m.Tries, m.RetryAt = m.Tries+1, e.Due
	case KindMatched:
		m.State, m.FinalAt = Matched, e.At
	case KindReplied:
		m.Replies = append(m.Replies, e.Other)
	case KindAnswered:
		m.Tally.answer(e)
	case KindConcluded:
		m.conclude(e)
	}
	if m.Direction == Outbound {
		m.settle(e.At)
	}
	return kind, nil
}

// allows is the transition table: each side may act only on what it holds.
func (m *Message) allows(e *Event) bool {
	first := e.Kind == KindAccepted || e.Kind == KindRefused || e.Kind == KindReceived || e.Kind == KindParked || e.Kind == KindAsked || e.Kind == KindOptedOut
	if first || m.Events == 0 {
		return first && m.Events == 0 && e.Envelope != nil && e.Envelope.canBegin(e.Kind)
	}
	open, part := !m.State.Final(), m.part(e)
	switch e.Kind {
	case KindSegment:
		return e.Envelope != nil && m.Lacks(e.Envelope.Seq)
	case KindIncomplete:
		return m.JoinBy != 0
	case KindReleased:
		return m.State == Scheduled
	case KindRouted:
		return m.State == Queued || (m.State == Received && m.JoinBy == 0 && len(m.Notices) == 0)
	case KindAssigned:
		return m.State == Queued && e.Plan.Parts > 0 && e.Plan.Parts <= 255 && (m.Segments == nil || e.Plan.Parts == len(m.Segments))
	case KindDispatched:
		return open && part != nil && part.Step == Waiting && !m.Attempts[e.Attempt].Abandoned
	case KindSent, KindDeferred, KindInDoubt, KindFailed:
		return part != nil && part.Step == InFlight
	case KindRerouted:
		return open && m.Current() != nil
	case KindReceipt:
		return part != nil && (part.Step == Taken || part.Step == Settled) && e.State <= Unknown
	case KindAck:
		return part != nil && e.Envelope != nil
	case KindReplaced:
		return m.Amendable() && m.Segments == nil && e.Envelope != nil
	case KindClosed:
		return open && e.State.Final() && m.Direction != Watch && (e.State != Cancelled || m.Amendable())
	case KindReplied:
		return m.Direction == Outbound
	case KindAnswered:
		return m.Tally.Takes(e.Part+1, e.Verdict)
	case KindConcluded:
		return m.State == Awaiting && e.Outcome != Pending && e.Outcome < outcomes
	case KindNotified, KindUnnotified, KindGivenUp:
		return m.Notified < len(m.Notices)
	case KindRetried, KindMatched:
		return m.State == Parked
	default:
		return false
	}
}

func (e *Envelope) canBegin(k Kind) bool {
	if k == KindAsked {
		return e.Question != nil && e.Question.Handsets > 0 && e.Question.Handsets <= maxHandsets && e.RespondBy != 0
	}
	return e.Seq <= e.Total && (e.Seq > 0) == (e.Total > 0)
}

// Amendable reports whether the message can still be cancelled or replaced.
func (m *Message) Amendable() bool { return m.Direction == Outbound && m.Owner() == Gateway }

// Lacks reports whether the message awaits that segment.
func (m *Message) Lacks(seq byte) bool {
	return m.JoinBy != 0 && seq >= 1 && int(seq) <= len(m.Segments) && !m.Segments[seq-1].Present
}

func (m *Message) part(e *Event) *Part {
	if e.Attempt < 0 || e.Attempt >= len(m.Attempts) || e.Part < 0 || e.Part >= len(m.Attempts[e.Attempt].Parts) {
		return nil
	}
	return &m.Attempts[e.Attempt].Parts[e.Part]
}

func (m *Message) begin(e *Event) {
	m.Envelope, m.AcceptedAt = *e.Envelope, e.At
	switch e.Kind {
	case KindRefused:
		m.State, m.FinalAt = Refused, e.At
		return
	case KindParked:
		m.Direction, m.State, m.RetryAt, m.Origin = Stray, Parked, e.Due, new(*e)
		return
	case KindAsked:
		m.ask()
		return
	case KindOptedOut:
		m.Direction, m.State, m.Origin = OptOut, OptedOut, new(*e)
		return
	case KindReceived:
		m.Direction, m.State, m.Origin = Inbound, Received, new(*e)
	default:
		m.wait(e.At)
	}
	if m.Total > 0 {
		m.Segments, m.Units = make([]Segment, m.Total), 0
		m.addSegment(e.Envelope, e.Due)
	}
}

func (m *Message) wait(now Time) {
	m.State = Queued
	if m.SendAt > now {
		m.State = Scheduled
	}
}

func (m *Message) addSegment(e *Envelope, joinBy Time) {
	m.Segments[e.Seq-1] = Segment{Present: true, Content: e.Content, TLVs: e.TLVs, Wishes: e.Wishes}
	m.Units++
	m.JoinBy = joinBy
	if m.Units == len(m.Segments) {
		m.JoinBy = 0
	}
	if a := m.Current(); a != nil {
		a.Parts[e.Seq-1].Step = Waiting
	}
}

func (m *Message) route(e *Event) {
	switch {
	case m.Direction == Outbound:
		m.Route = e.Name
	case e.Name == "":
		m.State, m.FinalAt = Undeliverable, e.At
	default:
		if m.Account, m.ReplyTo = e.Name, e.Other; e.Envelope != nil {
			m.Hook = e.Envelope.Hook
		}
		m.owe(Notice{Kind: InboundNotice, At: e.At})
	}
}

func (m *Message) replace(e *Event) {
	with := e.Envelope
	m.Content, m.Wishes, m.Units = with.Content, with.Wishes, with.Units
	m.SendAt, m.Expires, m.OwnValidity = with.SendAt, with.Expires, with.OwnValidity
	if a := m.Current(); a != nil {
		a.Abandoned = true // it was planned for the old text
	}
	m.wait(e.At)
}
