// Package timeline says what a message is: the sum of its events.
//
// [Message.Apply] is the fold, state + event → state. It has no clock and no
// I/O, and it is the only place where a message changes or a notification is
// created, so a receipt, a cancel and an expiry that race give one final state.
// Events carry whatever was decided from the configuration. [Message.Agenda]
// derives the work that a message waits for, which makes up every queue and timer.
//
// The package imports nothing else of the gateway.
package timeline

// Attempt is one carrier's try at a message.
type Attempt struct {
	Carrier   string
	Bind      int    // all parts leave on this bind while it lives
	Style     uint16 // how the text is encoded and split
	Reference uint16
	From, To  string // as sent, if a route rewrote them
	Parts     []Part
	Recut     bool // its parts are not the sender's segments, so each segment shares the outcome of them all
	Whole     bool // all its parts leave in one request, and those that the carrier gave no id share the outcome of the others
	Abandoned bool // its failures no longer count, though its success still does
	Due       Time // when its receipts are given up on
	PollAt    Time // when the carrier is next asked for their status; zero for never
	Reroute   bool // at Due, try another carrier instead of closing the message
	taken     byte // how many of its parts the carrier has taken
}

// Step is how far a part has got.
type Step byte

// The steps.
const (
	Waiting  Step = iota
	InFlight      // written to the carrier, unanswered
	Taken         // the carrier has it
	Settled       // it has an outcome
	Missing       // its sender has not given us this segment
)

// Part is one submit_sm of an attempt.
type Part struct {
	Step      Step
	Outcome   State
	CarrierID string
	Error     string
	SentAt    Time // when the carrier's response took it
}

// Message is the state that a run of events folds to. Only [Message.Apply] changes it.
type Message struct {
	ID ID
	Envelope
	Direction Direction
	State     State
	Error     string // the carrier's code for the final state
	Refusal   string // the code of its refusal, if it is refused
	Events    int    // how many have been applied

	AcceptedAt, FinalAt Time
	Redacted            bool // its text has been dropped
	turnedAway          bool
	presumed            bool // the final state is our own guess, which a receipt may correct

	Charge   int64 // what the account pays now, after any refund, in millionths
	Cost     int64 // what the carriers charge for the parts that they have taken
	Unsent   int   // how many of its Units no carrier has taken, once that can no longer change
	Costed   bool  // some carrier's charge is known
	refunded bool

	Segments []Segment
	JoinBy   Time // until then, missing segments are awaited
	joining  bool // and nothing is sent meanwhile

	Attempts     []Attempt
	FirstCarrier string // that took a part
	Avoid        string // the carriers that failed it, each followed by a newline
	Tries        int    // sends or lookups that came to nothing
	RetryAt      Time
	Deferrals    uint16 // of its parts, until the first that was in doubt
	doubted      bool

	Notices     []Notice
	Notified    int // how many of Notices were acknowledged
	NoticeTries int
	toldSent    bool
	noticeAt    Time

	Origin  *Event // its first event, unless it is outbound or a watch
	Replies []ID   // the inbound messages that answer it
	// Announcements are the records that tell webhooks what an inbound message's stop word did.
	Announcements []ID
	Tally         *Tally // only on a watch
}

// Accepted reports whether m is a message that the gateway took, from an application or a handset.
func (m *Message) Accepted() bool { return m.Events > 0 && m.Direction <= Inbound && !m.turnedAway }

// Current returns the attempt whose outcome counts, or nil.
func (m *Message) Current() *Attempt {
	if n := len(m.Attempts); n > 0 && !m.Attempts[n-1].Abandoned {
		return &m.Attempts[n-1]
	}
	return nil
}

// Next returns the index of the first part at the given step, or -1. a may be nil.
func (a *Attempt) Next(step Step) int {
	if a != nil {
		for i := range a.Parts {
			if a.Parts[i].Step == step {
				return i
			}
		}
	}
	return -1
}

// Begun reports whether the carrier has, or may be about to have, any part. a may be nil.
func (a *Attempt) Begun() bool {
	return a.Next(InFlight) >= 0 || a.Next(Taken) >= 0 || a.Next(Settled) >= 0
}

// Awaits reports whether a receipt for the part could still decide anything.
func (m *Message) Awaits(attempt, part int) bool {
	return !m.State.Final() && m.Attempts[attempt].Parts[part].Step != Settled
}

// Owner returns who must act next.
func (m *Message) Owner() Owner {
	switch {
	case m.Notified < len(m.Notices) && (m.State.Final() || m.Direction == Inbound):
		return Application
	case m.State.Final():
		return Nobody
	case m.Current().Begun():
		return Carrier
	default:
		return Gateway
	}
}

// Carrier returns the carrier that has or last had the message, or that it came from.
func (m *Message) Carrier() string {
	if m.Origin != nil {
		return m.Origin.Carrier
	}
	if n := len(m.Attempts); n > 0 {
		return m.Attempts[n-1].Carrier
	}
	return ""
}

// CarrierIDs yields each id that a carrier gave the message or, for a stray receipt, named in it.
func (m *Message) CarrierIDs(yield func(string) bool) {
	if m.Direction == Stray {
		for _, id := range [...]string{m.Origin.CarrierID, m.Origin.TextID} {
			if id != "" && !yield(id) {
				return
			}
		}
	}
	if m.Direction == Inbound {
		if m.Segments == nil && m.Origin.CarrierID != "" && !yield(m.Origin.CarrierID) {
			return
		}
		for i := range m.Segments {
			if id := m.Segments[i].CarrierID; id != "" && !yield(id) {
				return
			}
		}
	}
	for i := range m.Attempts {
		for _, p := range m.Attempts[i].Parts {
			if p.CarrierID != "" && !yield(p.CarrierID) {
				return
			}
		}
	}
}
