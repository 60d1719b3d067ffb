package timeline

import "slices"

// State is where a message stands, or what a receipt says. Its values are stored and never change.
type State byte

// The states.
const (
	Scheduled State = iota + 1
	Queued
	Sent
	Received // an inbound message that no application has taken yet
	Parked   // a receipt that is still looking for its message

	Enroute  // only a receipt says this
	Accepted // only a receipt says this

	Delivered
	Undeliverable
	Expired
	Rejected
	Deleted
	Unknown
	Cancelled
	Refused   // the gateway turned it away
	Matched   // a parked receipt that found its message
	Unmatched // a receipt that never did
	Closed    // a watch or a probe that has ended, or an opt-out or a hold that was lifted
	Audited   // an operator's action

	Awaiting // a watch that has not ended
	OptedOut // an opt-out in force
	Holding  // a hold in force
	Probing  // a probe in the queue
	InForce  // a document
	Learned  // what a pumping guard knows
)

var stateNames = [...]string{
	"", "scheduled", "queued", "sent", "received", "parked", "enroute", "accepted",
	"delivered", "undeliverable", "expired", "rejected", "deleted", "unknown", "cancelled", "refused", "matched", "unmatched",
	"closed", "audited", "awaiting", "opted_out", "holding", "probing", "in_force", "learned",
}

// Final reports whether s is an outcome.
func (s State) Final() bool { return s >= Delivered && s <= Audited }

// Failed reports whether s is an outcome in which the handset is known not to have the message.
func (s State) Failed() bool { return s.Final() && s != Delivered && s != Unknown }

func (s State) String() string {
	if int(s) >= len(stateNames) {
		return ""
	}
	return stateNames[s]
}

// ParseState reads the name that String gives. It reads none from [InForce] on, so that no search can ask for documents, which hold secrets.
func ParseState(name string) (State, bool) {
	i := slices.Index(stateNames[:], name)
	if i <= 0 || State(i) >= InForce {
		return 0, false
	}
	return State(i), true
}

// Direction tells the kinds of record apart.
type Direction byte

// The directions.
const (
	Outbound Direction = iota // from an application to a handset
	Inbound                   // from a handset to an application
	Stray                     // a receipt that could not be matched when it came
	Watch                     // a group's deadline and its answers
	OptOut                    // a handset that wants no more from an account
	Hold                      // a carrier or an account that is paused
	Audit                     // what an operator did
	Probe                     // a test of the journal and the queue, which no carrier gets
	Document                  // something that holds for the whole gateway, such as an account made at run time
	Credit                    // a note about an account's credit
	Guard                     // what an account's pumping guard has learned, or the notice of an incident
)

// IsTraffic reports whether such a record is a message or a receipt, which searches find.
func (d Direction) IsTraffic() bool { return d <= Stray }

func (d Direction) String() string {
	return [...]string{"outbound", "inbound", "receipt", "watch", "opt_out", "hold", "audit", "probe", "document", "credit", "guard"}[d]
}

// Owner is who must act next on a message.
type Owner byte

// The owners.
const (
	Nobody Owner = iota
	Gateway
	Carrier
	Application
)

func (o Owner) String() string { return [...]string{"none", "gateway", "carrier", "application"}[o] }
