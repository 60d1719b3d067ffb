package timeline

import "slices"

// NoticeKind says what a [Notice] tells the application.
type NoticeKind byte

// The kinds of notice.
const (
	StatusNotice     NoticeKind = iota // a receipt, final or not
	AckNotice                          // an acknowledgement from the handset or its user
	InboundNotice                      // the inbound message itself
	OutcomeNotice                      // how a watch ended
	RepeatNotice                       // an earlier one again, because an operator asked
	OptOutNotice                       // a handset has opted out, or back in
	LowBalanceNotice                   // the account's balance has fallen below its mark
	PumpingNotice                      // the account's pumping guard has begun to suspect a range
)

// Notice is something owed to the application. A message's notices go out in order.
type Notice struct {
	Kind    NoticeKind
	Seq     byte // the segment that it is about, or zero
	State   State
	Wish    Wishes // for an AckNotice: which kind
	Repeats int    // for a RepeatNotice: which
	At      Time
	Error   string
	Ack     *Envelope // for an AckNotice: what the handset sent
}

// Telling returns the index of the notice whose content is told next.
func (m *Message) Telling() int {
	if n := m.Notices[m.Notified]; n.Kind == RepeatNotice {
		return n.Repeats
	}
	return m.Notified
}

// Replayable returns the notices that can be told again: the final statuses, and what else went to a webhook.
func (m *Message) Replayable() (notices []int) {
	if m.Notified < len(m.Notices) {
		return nil
	}
	for i, n := range m.Notices {
		byHook := m.Hook != nil && (m.Hook.Style == Webhook || m.Hook.Style == TwilioHook) && !m.Redacted
		if (n.Kind == StatusNotice && n.State.Final()) || (byHook && (n.Kind == InboundNotice || n.Kind == OutcomeNotice)) {
			notices = append(notices, i)
		}
	}
	return notices
}

// ReplayedSince reports whether its notices have been replayed at or after a time.
func (m *Message) ReplayedSince(t Time) bool {
	return slices.ContainsFunc(m.Notices, func(n Notice) bool { return n.Kind == RepeatNotice && n.At >= t })
}

// announce begins a record that has nothing but a notice of a handset's opt-out. That goes to a webhook, while the
// handset's message may go to a bind or to another account, so neither must wait for the other.
func (m *Message) announce(e *Event) {
	m.Direction = OptOut
	m.State = Closed
	m.FinalAt = e.At
	m.Origin = new(*e)
	m.owe(Notice{Kind: OptOutNotice, State: e.State, At: e.At})
}

func (m *Message) owe(n Notice) { m.Notices = append(m.Notices, n) }

// told ends the next notice, which the application took or which is given up on.
func (m *Message) told(taken bool, now Time) {
	m.Notified, m.NoticeTries, m.noticeAt = m.Notified+1, 0, 0
	if m.Direction == Inbound && taken {
		m.State, m.FinalAt = Delivered, now
	} else if m.State == Received {
		m.State, m.FinalAt = Expired, now
	}
}
