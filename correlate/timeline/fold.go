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
	case KindAccepted, KindRefused, KindReceived, KindParked, KindAsked, KindOptedOut, KindHeld, KindAudited, KindProbed, KindAnnounced, KindDocument:
		if m.Events == 1 {
			m.begin(e)
		}
	case KindReturned, KindLowBalance:
		m.begin(e)
	case KindLearned, KindSuspected:
		m.begin(e)
	case KindPolled:
		m.Current().PollAt = e.Due
	case KindSegment:
		m.addSegment(e.Envelope, e.CarrierID, e.Due)
		m.Charge += e.Envelope.Price
		m.Priced = m.Priced || e.Envelope.Priced
	case KindIncomplete:
		m.JoinBy = 0
	case KindJoining:
		m.joining = true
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
		m.acknowledge(e)
	case KindReplaced:
		m.replace(e)
	case KindClosed:
		m.close(e)
	case KindNotified, KindGivenUp:
		m.told(kind == KindNotified, e.At)
	case KindReplayed:
		for _, i := range m.Replayable() {
			m.owe(Notice{Kind: RepeatNotice, Repeats: i, At: e.At})
		}
	case KindRedacted:
		m.Redacted = true
	case KindUnnotified:
		m.NoticeTries, m.noticeAt = m.NoticeTries+1, e.Due
	case KindRetried:
		m.Tries, m.RetryAt = m.Tries+1, e.Due
	case KindMatched:
		m.State, m.FinalAt = Matched, e.At
	case KindReplied:
		m.Replies = append(m.Replies, e.Other)
	case KindAnswered:
		m.countAnswer(e)
	case KindStopWord:
		m.Announcements = append(m.Announcements, e.Others...)
	case KindConcluded:
		m.conclude(e)
	}
	if m.Direction == Outbound {
		m.deriveState(e.At)
		m.refund()
	}
	return kind, nil
}

func (m *Message) begin(e *Event) {
	m.Envelope, m.AcceptedAt = *e.Envelope, e.At
	switch e.Kind {
	case KindRefused:
		m.State, m.FinalAt, m.turnedAway = Refused, e.At, true
		m.Refusal = e.Refusal
		return
	case KindParked:
		m.Direction = Stray
		m.State = Parked
		m.RetryAt = e.Due
		m.Origin = new(*e)
		return
	case KindAsked:
		m.ask()
		return
	case KindHeld:
		m.Direction, m.State, m.Origin = Hold, Holding, new(*e)
		return
	case KindDocument:
		m.Direction, m.State, m.Origin = Document, InForce, new(*e)
		return
	case KindAudited:
		m.Direction = Audit
		m.State = Audited
		m.FinalAt = e.At
		m.Origin = new(*e)
		return
	case KindProbed:
		m.Direction, m.State = Probe, Probing
		return
	case KindOptedOut:
		m.Direction, m.State, m.Origin = OptOut, OptedOut, new(*e)
		return
	case KindAnnounced:
		m.announce(e)
		return
	case KindReturned, KindLowBalance:
		m.noteCredit(e)
		return
	case KindLearned, KindSuspected:
		m.beginGuardRecord(e)
		return
	case KindReceived:
		m.Direction, m.State, m.Origin = Inbound, Received, new(*e)
	default:
		m.Charge = m.Price
		m.wait(e.At)
	}
	if m.Total > 0 {
		m.Segments = make([]Segment, m.Total)
		m.Units = 0
		m.addSegment(e.Envelope, e.CarrierID, e.Due)
	}
}

func (m *Message) wait(now Time) {
	m.State = Queued
	if m.SendAt > now {
		m.State = Scheduled
	}
}

func (m *Message) addSegment(e *Envelope, carrierID string, joinBy Time) {
	m.Segments[e.Seq-1] = Segment{Present: true, Content: e.Content, TLVs: e.TLVs, Wishes: e.Wishes, CarrierID: carrierID}
	m.Units++
	m.TextSum = e.TextSum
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
		m.Account, m.ReplyTo = e.Name, e.Other
		if e.Envelope != nil {
			m.Hook, m.DropText = e.Envelope.Hook, e.Envelope.DropText
		}
		m.owe(Notice{Kind: InboundNotice, At: e.At})
	}
}

func (m *Message) replace(e *Event) {
	with := e.Envelope
	if m.Direction == Watch {
		m.Content = with.Content
		return
	}
	m.AccountValidity = with.AccountValidity
	m.Content, m.Wishes, m.Units = with.Content, with.Wishes, with.Units
	m.Price, m.Charge = with.Price, with.Price
	m.SendAt, m.Expires, m.OwnValidity = with.SendAt, with.Expires, with.OwnValidity
	if a := m.Current(); a != nil {
		a.Abandoned = true // it was planned for the old text
	}
	m.wait(e.At)
}
