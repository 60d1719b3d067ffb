package timeline

import (
	"cmp"
	"slices"
	"strings"
)

func (m *Message) assign(e *Event) {
	if a := m.Current(); a != nil {
		a.Abandoned = true
	}
	parts := make([]Part, e.Plan.Parts)
	for i, s := range m.Segments {
		if !s.Present && !e.Plan.Recut {
			parts[i].Step = Missing
		}
	}
	m.Attempts = append(m.Attempts, Attempt{
		Carrier: e.Carrier, Bind: e.Plan.Bind, Style: e.Plan.Style, Reference: e.Plan.Reference,
		From: e.Plan.From, To: e.Plan.To, Parts: parts, Recut: e.Plan.Recut, Whole: e.Plan.Whole,
	})
}

// abandon gives up on a's carrier and makes the message wait for another, if it can still be sent.
func (m *Message) abandon(a *Attempt) {
	if !a.Abandoned && !m.State.Final() && !m.Redacted {
		a.Abandoned, m.RetryAt = true, 0
		if !Avoids(m.Avoid, a.Carrier) {
			m.Avoid += a.Carrier + "\n"
		}
	}
}

// Avoids reports whether a [Message.Avoid] list names the carrier.
func Avoids(list, carrier string) bool {
	return list != "" && strings.Contains("\n"+list, "\n"+carrier+"\n")
}

// advance follows a part from its dispatch to the carrier's answer.
func (m *Message) advance(e *Event) {
	a := &m.Attempts[e.Attempt]
	if e.Part == len(a.Parts) {
		a.Parts = append(a.Parts, Part{})
	}
	p := m.part(e)
	switch e.Kind {
	case KindDispatched:
		p.Step = InFlight
	case KindSent:
		p.Step, p.CarrierID, p.SentAt = Taken, e.CarrierID, e.At
		m.FirstCarrier = cmp.Or(m.FirstCarrier, a.Carrier)
		a.Due, a.Reroute, a.PollAt = e.Due, e.Reroute, e.PollAt
		m.take(a, e)
	case KindDeferred, KindInDoubt:
		p.Step = Waiting
		m.doubted = m.doubted || e.Kind == KindInDoubt
		if !m.doubted {
			m.Deferrals++
		}
		if e.State == Sent { // the carrier's policy is to wait, not to risk a duplicate
			p.Step, a.Due, a.Reroute = Taken, e.Due, e.Reroute
			m.take(a, e)
		} else if !a.Abandoned {
			m.Tries, m.RetryAt = m.Tries+1, e.Due
		}
	default:
		p.Step, p.Outcome, p.Error = Settled, Rejected, e.Error
		if e.Reroute {
			m.abandon(a)
		}
	}
}

// receive applies a receipt. One that comes after the outcome was told is
// suppressed, although it still corrects an outcome that was only presumed.
func (m *Message) receive(e *Event) Kind {
	a := &m.Attempts[e.Attempt]
	p := m.part(e)
	late := !m.Awaits(e.Attempt, e.Part) || (m.Segments != nil && !a.Recut && m.Segments[e.Part].Outcome != 0)
	switch {
	case p.Step == Settled:
	case e.State.Final():
		p.Step, p.Outcome, p.Error = Settled, e.State, e.Error
		if e.Reroute {
			m.abandon(a)
		}
	case !late && e.State != 0:
		m.tellIntermediate(e)
	}
	if late {
		return KindSuppressed
	}
	return KindReceipt
}

func (m *Message) tellIntermediate(e *Event) {
	for _, seq := range m.carried(e) {
		open := seq == 0 || m.Segments[seq-1].Outcome == 0
		if open && m.wishes(seq)&WantIntermediate != 0 && !m.lastTold(seq, e.State) {
			m.owe(Notice{Seq: seq, State: e.State, Error: e.Error, At: e.At})
		}
	}
}

// acknowledge passes an acknowledgement on. Where each part speaks for every segment, only the first of its kind is.
func (m *Message) acknowledge(e *Event) {
	wish := e.Envelope.Wishes
	for _, seq := range m.carried(e) {
		repeats := m.Attempts[e.Attempt].Recut && slices.ContainsFunc(m.Notices, func(n Notice) bool {
			return n.Kind == AckNotice && n.Seq == seq && n.Wish == wish
		})
		if m.wishes(seq)&wish != 0 && !repeats {
			m.owe(Notice{Kind: AckNotice, Seq: seq, Wish: wish, At: e.At, Ack: e.Envelope})
		}
	}
}

func (m *Message) lastTold(seq byte, s State) bool {
	for i := len(m.Notices) - 1; i >= 0; i-- {
		if n := m.Notices[i]; n.Kind == StatusNotice && n.Seq == seq {
			return n.State == s
		}
	}
	return false
}

// carried returns the segments that an event's part speaks for. Zero stands for a message that its sender did not split.
func (m *Message) carried(e *Event) (seqs []byte) {
	if m.Segments == nil {
		return []byte{0}
	}
	for i, s := range m.Segments {
		if s.Present && (i == e.Part || m.Attempts[e.Attempt].Recut) {
			seqs = append(seqs, byte(i+1))
		}
	}
	return seqs
}

func (m *Message) wishes(seq byte) Wishes {
	if seq == 0 {
		return m.Wishes
	}
	return m.Segments[seq-1].Wishes
}
