package timeline

import "slices"

// deriveState derives an outbound message's state from its parts.
func (m *Message) deriveState(now Time) {
	if m.State.Final() && !m.presumed {
		return
	}
	state, code := m.verdict(now)
	switch a := m.Current(); {
	case state != 0 && m.State.Final():
		m.State, m.Error, m.presumed = state, code, false // corrected, and not told again
	case state != 0:
		m.finish(state, code, now)
	case m.State.Final(), m.State == Scheduled:
	case a != nil && a.Next(Waiting) < 0 && a.Next(InFlight) < 0:
		m.State = Sent
		m.tellSent(now)
	default:
		m.State = Queued
	}
}

// verdict returns the outcome that the carriers' reports amount to, or zero.
func (m *Message) verdict(now Time) (State, string) {
	if m.Segments == nil {
		return m.outcome(wholeMessage)
	}
	verdict, verdictCode, open := Delivered, "", m.JoinBy != 0
	for i := range m.Segments {
		if !m.Segments[i].Present {
			continue
		}
		state, code := m.outcome(i)
		if state == 0 {
			open = true
			continue
		}
		m.decideSegment(i, state, code, now)
		if verdict == Delivered {
			verdict, verdictCode = state, code
		}
	}
	if open {
		return 0, ""
	}
	return verdict, verdictCode
}

// wholeMessage is given in place of a segment's index.
const wholeMessage = -1

// outcome judges the parts that carry a segment. They are delivered
// when any one attempt delivered them all, and fail when one of them fails in
// the current attempt.
func (m *Message) outcome(segment int) (State, string) {
	for i := range m.Attempts {
		a := &m.Attempts[i]
		parts := a.Parts
		if segment != wholeMessage && !a.Recut {
			parts = a.Parts[segment : segment+1]
		}
		delivered := true
		for _, p := range parts {
			if p.Step == Settled && p.Outcome != Delivered && !a.Abandoned {
				return p.Outcome, p.Error
			}
			delivered = delivered && p.Outcome == Delivered
		}
		if delivered {
			return Delivered, parts[0].Error
		}
	}
	return 0, ""
}

func (m *Message) decideSegment(i int, state State, code string, now Time) {
	s := &m.Segments[i]
	if s.Outcome == 0 {
		m.tell(byte(i+1), state, code, now)
	}
	s.Outcome, s.Error = state, code
}

func (m *Message) close(e *Event) {
	m.presumed = e.State == Unknown || e.State == Expired
	m.Refusal = e.Refusal
	for i, s := range m.Segments {
		if s.Present && s.Outcome == 0 && m.Direction == Outbound {
			m.decideSegment(i, e.State, e.Error, e.At)
		}
	}
	m.finish(e.State, e.Error, e.At)
}

func (m *Message) finish(state State, code string, now Time) {
	m.State = state
	m.Error = code
	m.FinalAt = now
	m.JoinBy = 0
	if m.Segments == nil && m.Direction == Outbound {
		m.tell(0, state, code, now)
	}
}

// tell owes the application a final receipt, if it asked for one.
func (m *Message) tell(seq byte, state State, code string, now Time) {
	wish := WantFailure
	if state == Delivered {
		wish = WantSuccess
	} else if m.Hook != nil && m.Hook.Style != Webhook && m.NeverTaken() {
		wish = WantRefusal
	}
	if !m.NeverTaken() {
		m.tellSent(now) // one part's receipt may end it before the last part's response
	}
	if m.wishes(seq)&wish != 0 {
		m.owe(Notice{Seq: seq, State: state, Error: code, At: now})
	}
}

func (m *Message) tellSent(now Time) {
	if m.Wishes&WantSent != 0 && !m.toldSent {
		m.toldSent = true
		m.owe(Notice{State: Sent, At: now})
	}
}

// NeverTaken reports whether the last carrier refused a part, or the message never reached one.
func (m *Message) NeverTaken() bool {
	a := m.Current()
	if a.Next(Taken) < 0 && a.Next(Settled) < 0 {
		return true
	}
	return slices.ContainsFunc(a.Parts, func(p Part) bool { return p.Outcome == Rejected && p.CarrierID == "" })
}
