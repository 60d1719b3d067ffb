package timeline

// allows is the transition table: each side may act only on what it holds.
func (m *Message) allows(e *Event) bool {
	first := e.Kind == KindAccepted || e.Kind == KindRefused || e.Kind == KindReceived || e.Kind == KindParked || e.Kind == KindAsked || e.Kind == KindOptedOut ||
		e.Kind == KindHeld || e.Kind == KindProbed || e.Kind == KindAnnounced || e.Kind == KindDocument || (e.Kind == KindAudited && m.Direction != Audit) ||
		e.Kind == KindReturned || e.Kind == KindLowBalance || e.Kind == KindLearned || e.Kind == KindSuspected
	if first || m.Events == 0 {
		return first && m.Events == 0 && e.Envelope != nil && e.Envelope.canBegin(e.Kind)
	}
	open := !m.State.Final()
	part := m.part(e)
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
		return m.State == Queued && e.Plan.Parts > 0 && e.Plan.Parts <= 255 && m.takesPlan(e.Plan)
	case KindJoining:
		return m.State == Queued && m.JoinBy != 0 && !m.joining
	case KindDispatched:
		if part == nil {
			return m.MayAddPart(e.Attempt) && e.Part == len(m.Current().Parts)
		}
		return open && part.Step == Waiting && !m.Attempts[e.Attempt].Abandoned
	case KindPolled:
		return m.PollsNext()
	case KindSent, KindDeferred, KindInDoubt, KindFailed:
		return part != nil && part.Step == InFlight
	case KindRerouted:
		return open && !m.Redacted && m.Current() != nil
	case KindReceipt:
		return part != nil && (part.Step == Taken || part.Step == Settled) && e.State <= Unknown
	case KindAck:
		return part != nil && e.Envelope != nil
	case KindReplaced:
		return e.Envelope != nil && (m.State == Awaiting || (m.Amendable() && m.Segments == nil))
	case KindClosed:
		return open && e.State.Final() && m.Direction != Watch && (e.State != Cancelled || m.Amendable())
	case KindAudited:
		return m.Events == 1
	case KindReplayed:
		return m.Replayable() != nil
	case KindRedacted:
		return m.Redactable() || m.RedactableEarly()
	case KindReplied:
		return m.Direction == Outbound
	case KindStopWord:
		return m.Direction == Inbound
	case KindAnswered:
		return m.Tally.Takes(e.Part+1, e.Verdict)
	case KindConcluded:
		return m.State == Awaiting && e.Outcome != Pending && e.Outcome < outcomes && (e.Outcome != FirstAccepted || m.Tally.TakenBy != 0)
	case KindNotified, KindUnnotified, KindGivenUp:
		return m.Notified < len(m.Notices)
	case KindRetried, KindMatched:
		return m.State == Parked
	default:
		return false
	}
}

func (e *Envelope) canBegin(k Kind) bool {
	if k == KindAnnounced {
		return e.Hook != nil
	}
	if k == KindSuspected {
		return e.Hook != nil && e.Suspicion != nil
	}
	if k == KindAsked {
		return e.Question != nil && e.Question.Handsets > 0 && e.Question.Handsets <= maxHandsets && e.RespondBy != 0
	}
	return e.Seq <= e.Total && (e.Seq > 0) == (e.Total > 0)
}

// takesPlan reports whether a plan has a part for each segment, or cuts anew a message that can gain no more of them.
func (m *Message) takesPlan(p Plan) bool {
	if p.Recut {
		return m.Segments != nil && m.JoinBy == 0
	}
	return m.Segments == nil || (p.Parts == len(m.Segments) && !p.Whole)
}

// MayAddPart reports whether an attempt may gain a part, because its carrier has cut the text into more than was planned.
func (m *Message) MayAddPart(attempt int) bool {
	a := m.Current()
	return a != nil && attempt == len(m.Attempts)-1 && !m.State.Final() && a.Whole && a.Parts[0].Step == InFlight && len(a.Parts) < 255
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
