package admit

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Origin is who makes a request.
type Origin byte

// The origins.
const (
	// Application is one that is told of a refusal, and can try again.
	Application Origin = iota
	// Gateway makes a service's replies and follow-ups. It cannot try again, so its refusals are final.
	Gateway
)

// Message is one message of a request.
type Message struct {
	*timeline.Envelope
	Carrier, Escalation string // if the application names them

	// Refusal may be set by the caller, for a fault that it found. The gate sets either it or ID.
	Refusal *refusal.Refusal
	ID      timeline.ID

	// What a policy's check has worked out, for its charge or for the next policy.
	destination number.Destination
	textSum     uint32
	mayRepeat   bool // it is a first segment, and must not leave before its last has come
	suspicion   *timeline.Suspicion
}

// Request is messages of one account that are checked together.
type Request struct {
	Account  *settings.Account
	Origin   Origin
	Messages []Message

	// Joins is set for a further segment of a message that has been accepted.
	Joins bool
	// Replaces is the message as it stands, if the request gives it a new text or new times. Its addresses stay.
	Replaces *timeline.Envelope
	// FollowUpParts are the parts that its follow-ups count for. They are counted only for an account with a cap.
	FollowUpParts int
	// Reserved is set for a follow-up whose parts were reserved by the request that asked for it.
	Reserved bool
	// FollowUpPrice is the most that its follow-ups may be charged. It is worked out only for a prepaid account.
	FollowUpPrice price.Amount
	// ReservedCredit is, for a follow-up, what is left of the credit that was reserved by the request that asked for it.
	ReservedCredit price.Amount

	joined        *db.Record // the message that it joins, if it does
	allOrNothing  bool
	firstToAccept bool             // the application asks for that itself
	path          string           // where it stands in an HTTP request: "" or "on_no_response[0]."
	fault         *refusal.Refusal // the first refusal of a message that takes the others with it
	followUps     []*Request       // as they would be if they were due now; they are only checked
}

// Open yields the messages that nothing has refused so far, with their positions.
func (r *Request) Open(yield func(int, *Message) bool) {
	for i := range r.Messages {
		if r.Messages[i].Refusal == nil && !yield(i, &r.Messages[i]) {
			return
		}
	}
}

// Refuse refuses one message, unless refused is nil. Whether the others still go depends on the cause and on the request.
func (r *Request) Refuse(m *Message, refused *refusal.Refusal) {
	if refused == nil {
		return
	}
	m.Refusal = refused
	if r.allOrNothing && r.fault == nil && !refused.Code.SparesOthers() {
		r.fault = refused.In(r.path + refused.Field)
	}
}

// Parts returns how many parts the request adds to what its account has sent.
func (r *Request) Parts() (parts int) {
	for _, m := range r.Open {
		parts += m.Units
	}
	if r.Replaces != nil {
		return max(parts-r.Replaces.Units, 0)
	}
	return parts
}

// NewMessages returns how many messages the request adds to its account's backlog.
func (r *Request) NewMessages() (messages int) {
	if r.Joins || r.Replaces != nil {
		return 0
	}
	for range r.Open {
		messages++
	}
	return messages
}
