// Package refusal says why the gateway turns a request away, in terms of its own.
// Each edge has one table from these codes to the statuses of its protocol.
package refusal

// Code names a cause. Codes are stored, shown in the API and searched for, so they never change.
type Code string

// What an account may not do, or not now.
const (
	OptedOut          Code = "opted_out"
	CapReached        Code = "cap_reached"
	RateExceeded      Code = "rate_exceeded"
	BacklogFull       Code = "backlog_full"
	TooManyParts      Code = "too_many_parts"
	NoRoute           Code = "no_route"
	NoPrice           Code = "no_price"
	NoCredit          Code = "no_credit"
	SenderNotAllowed  Code = "sender_not_allowed"
	CarrierNotAllowed Code = "carrier_not_allowed"
	NodeNotAllowed    Code = "node_not_allowed"
	UnknownCarrier    Code = "unknown_carrier"
	UnknownNode       Code = "unknown_node"
	UnknownAccount    Code = "unknown_account"
	KeyReused         Code = "key_reused"
	NotReplaceable    Code = "not_replaceable"
	Unavailable       Code = "unavailable" // the gateway is stopping, or cannot write
)

// What protects an account's bill.
const (
	DestinationBlocked Code = "destination_blocked"
	RecipientLimit     Code = "recipient_limit"
	Repeated           Code = "repeated"
	Pumping            Code = "pumping"
)

// What is wrong with a request itself.
const (
	InvalidRequest    Code = "invalid_request" // a field that has no code of its own
	InvalidRecipient  Code = "invalid_recipient"
	InvalidSender     Code = "invalid_sender"
	InvalidSchedule   Code = "invalid_schedule"
	InvalidValidity   Code = "invalid_validity"
	InvalidPriority   Code = "invalid_priority"
	InvalidHeader     Code = "invalid_header"
	InvalidRecipients Code = "invalid_recipient_count"
	TextTooLong       Code = "text_too_long"
	TwoTexts          Code = "two_texts"
	TLVsTooLong       Code = "tlvs_too_long"
	PredefinedMessage Code = "predefined_message"
	DistributionList  Code = "distribution_list"
)

// Codes returns every code.
func Codes() []Code {
	return []Code{
		OptedOut, CapReached, RateExceeded, BacklogFull, TooManyParts, NoRoute, SenderNotAllowed, CarrierNotAllowed, NodeNotAllowed,
		UnknownCarrier, UnknownNode, UnknownAccount, KeyReused, NotReplaceable, Unavailable,
		DestinationBlocked, RecipientLimit, Repeated, Pumping, NoPrice, NoCredit,
		InvalidRequest, InvalidRecipient, InvalidSender, InvalidSchedule, InvalidValidity, InvalidPriority, InvalidHeader,
		InvalidRecipients, TextTooLong, TwoTexts, TLVsTooLong, PredefinedMessage, DistributionList,
	}
}

// SparesOthers reports whether the cause refuses one recipient's message and lets the rest of its request go.
func (c Code) SparesOthers() bool {
	return c == OptedOut || c == DestinationBlocked || c == RecipientLimit || c == Repeated || c == Pumping || c == NoPrice
}

// Refusal is why a request is turned away. The reason never quotes the message.
type Refusal struct {
	Code   Code
	Reason string
	Field  string // of an HTTP request, if one is at fault
}

// New returns a refusal.
func New(code Code, reason string) *Refusal { return &Refusal{Code: code, Reason: reason} }

// In returns the refusal as one of a field. r may be nil.
func (r *Refusal) In(field string) *Refusal {
	if r == nil {
		return nil
	}
	return &Refusal{Code: r.Code, Reason: r.Reason, Field: field}
}

func (r *Refusal) Error() string { return r.Reason }
