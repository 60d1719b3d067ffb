package timeline

// Kind says what an [Event] is. Its values are stored and never change.
type Kind byte

// The kinds of event, each with the fields that it uses beside At.
const (
	KindAccepted   Kind = iota + 1 // an application's message was stored: Envelope, Due
	KindRefused                    // or turned away: Envelope, Refusal, Status, Reason
	KindReceived                   // a handset's message was stored: Envelope, Carrier, Due; from format 2, CarrierID
	KindSegment                    // another segment came: Envelope, Due; from format 2, CarrierID
	KindIncomplete                 // the missing segments are given up on
	KindReleased                   // its scheduled time came
	KindRouted                     // Name is its new rule or, if inbound, its account; Reason; if inbound, Other is what it answers and Envelope has its Hook
	KindAssigned                   // an attempt begins: Carrier, Plan
	KindDispatched                 // a part is about to be written: Attempt, Part
	KindSent                       // the carrier took it: Attempt, Part, CarrierID, Due, Reroute, PollAt
	KindDeferred                   // the carrier said "later", or it never left: Attempt, Part, Status, Reason, Due
	KindInDoubt                    // no answer came: Attempt, Part, Reason, Due; State is Sent if it is not sent again
	KindFailed                     // the carrier refused it: Attempt, Part, Status, Error, Reroute
	KindRerouted                   // the attempt is abandoned: Reason
	KindReceipt                    // Attempt, Part, State, Error, Raw, RawTLVs, Reroute
	KindSuppressed                 // never stored: what Apply makes of a receipt that came too late
	KindAck                        // the handset or its user acknowledged: Attempt, Part, Envelope
	KindReplaced                   // Envelope; on a watch, from format 2, the Content that its follow-ups quote
	KindClosed                     // the gateway ended it: State, Reason; Refusal if it is refused
	KindNotified                   // the application acknowledged the next notice
	KindUnnotified                 // or did not: Status, Reason, Due
	KindParked                     // a stray receipt: Envelope, Carrier, CarrierID, TextID, State, Error, Raw, RawTLVs, Reason, Due
	KindRetried                    // it was looked up again in vain: Reason, Due
	KindMatched                    // it found its message: Other
	KindGivenUp                    // the next notice is no longer tried: Reason
	KindReplied                    // a handset's message answers this one: Other
	KindAsked                      // a watch begins: Envelope
	KindAnswered                   // a handset's verdict on it: Part, Verdict, Name, Other
	KindConcluded                  // it ends: Outcome, Others
	KindOptedOut                   // an opt-out begins: Envelope, Reason, Other
	KindHeld                       // a hold begins: Envelope, Name, Reason
	KindAudited                    // an operator asks: Envelope, Name, Reason; and then is answered: Status
	KindReplayed                   // its final notices are owed again
	KindRedacted                   // its text is dropped, from this log too
	KindProbed                     // a probe joins the queue: Envelope
	KindJoining                    // no more of it is sent until its segments have all come, or are given up on: Carrier, Reason
	KindStopWord                   // from format 2: a handset's message opted it out, if State is OptedOut, or back in: Reason; Others announce it
	KindAnnounced                  // from format 2: a webhook is to be told of that: Envelope, State, Reason; Other is the handset's message
	KindDocument                   // from format 2: a version of a document of the whole gateway is in force: Envelope, Name, Raw
	KindReturned                   // from format 2: the journal gives up credit that it was granted: Envelope, Amount
	KindLowBalance                 // from format 2: an account's balance has fallen below its mark: Envelope, Amount; Name is the currency
	KindLearned                    // from format 2: what an account's pumping guard has learned so far: Envelope, Raw
	KindSuspected                  // from format 2: a webhook is to be told of a pumping incident: Envelope; Name is the guard's mode
	KindPolled                     // from format 2: its carrier is asked for its status: Carrier, Reason; Due is the next time
	kindEnd
)

func (k Kind) String() string {
	return [kindEnd]string{
		"", "accepted", "refused", "received", "segment", "incomplete", "released", "routed", "assigned",
		"dispatched", "sent", "deferred", "in_doubt", "failed", "rerouted", "receipt", "suppressed", "acknowledged",
		"replaced", "closed", "notified", "not_notified", "parked", "retried", "matched",
		"given_up", "replied", "asked", "answered", "concluded", "opted_out", "held", "audited", "replayed", "text_dropped", "probed",
		"joining",
		"stop_word", "announced", "document",
		"credit_returned", "low_balance",
		"learned", "suspected",
		"polled",
	}[k]
}

// Event is one thing that happened to a message.
type Event struct {
	Kind    Kind
	State   State
	Reroute bool // this outcome sends the message to another carrier
	Verdict Verdict
	Outcome Outcome
	Status  uint32
	At, Due Time
	PollAt  Time // when the carrier that took a part is first asked for its status, if it can be

	Attempt, Part int
	Other         ID
	Others        []ID

	Name, Carrier     string
	CarrierID, TextID string // a receipt may name one id in a TLV and another in its text
	Error, Reason     string
	Raw, RawTLVs      []byte

	Plan     Plan
	Envelope *Envelope

	Refusal string // the code of a refusal

	Cost   int64 // what the carrier charges for a part that it has taken, in millionths
	Costed bool  // that is known, even if it is zero
	Amount int64 // of credit, in millionths

	Choice string // why an attempt has its carrier, with the costs; it is for operators only
}

// Plan is what was decided for an attempt.
type Plan struct {
	Bind, Parts      int
	Style, Reference uint16
	From, To         string
	Recut            bool // the sender's segments were joined and cut anew
	Whole            bool // from format 2: all parts leave in one request, and the carrier cuts them
}

// Kinds yields every kind of event.
func Kinds(yield func(Kind) bool) {
	for k := KindAccepted; k < kindEnd && yield(k); k++ {
	}
}
