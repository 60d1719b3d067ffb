package index

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Message is a message as the API, the command line and Elasticsearch show it.
type Message struct {
	ID          string `json:"id"`
	Direction   string `json:"direction" enum:"outbound,inbound,receipt" doc:"A receipt stands alone only while it matches no message."`
	Account     string `json:"account,omitempty"`
	From        string `json:"from"`
	To          string `json:"to"`
	Text        string `json:"text"`
	TextDropped bool   `json:"text_dropped,omitempty" doc:"Its text has been dropped, or is hidden from this login."`
	Data        string `json:"data,omitempty" doc:"Binary content, in hexadecimal."`
	State       string `json:"state"`
	Owner       string `json:"owner" enum:"gateway,carrier,application,none" doc:"Who must act next."`
	Error       string `json:"error,omitempty" doc:"The carrier's code for the final state."`
	Code        string `json:"code,omitempty" doc:"Why the gateway refused it, such as opted_out or cap_reached."`
	Group       string `json:"group" doc:"Shared by the messages of one request."`
	ReplyTo     string `json:"reply_to,omitempty" doc:"On an inbound message: the message that it answers."`
	Priority    int    `json:"priority,omitempty"`
	Node        string `json:"node,omitempty" doc:"The node of the cluster that must send it, if it names one."`

	Reference     string  `json:"reference,omitempty" doc:"The application's own reference."`
	ReplyCode     string  `json:"reply_code,omitempty" doc:"The code in its text that a reply may quote."`
	EscalatedFrom string  `json:"escalated_from,omitempty" doc:"On a follow-up: the group whose outcome sent it."`
	Replies       []Reply `json:"replies,omitempty" doc:"The inbound messages that answer it, oldest first."`

	Pumping *Pumping `json:"pumping,omitempty" doc:"Present if the pumping guard suspected it. Under monitor it is sent all the same."`

	Carrier    string   `json:"carrier,omitempty"`
	CarrierIDs []string `json:"carrier_ids,omitempty"`
	Parts      []Part   `json:"parts,omitempty" doc:"The parts of the latest attempt, or those that the sender split it into."`

	Price string `json:"price,omitempty" doc:"What the account pays now, after any refund, as a decimal number. It is left out if the account had no price list."`
	Cost  string `json:"cost,omitempty" doc:"What the carriers charge for it so far, where they have price lists. It is never given to an account."`

	MissingParts []int `json:"missing_parts,omitempty" doc:"The parts that have not come, counted from 1. The text has [...] at each gap."`

	AcceptedAt time.Time `json:"accepted_at"`
	SendAt     time.Time `json:"send_at,omitzero"`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
	RespondBy  time.Time `json:"respond_by,omitzero"`
	FinalAt    time.Time `json:"final_at,omitzero"`

	Obstacles []Obstacle `json:"obstacles,omitempty" doc:"What keeps a queued message from leaving. It is not given in a search."`
	AnswerDue *AnswerDue `json:"answer_due,omitempty" doc:"Present while its request waits for this handset's answer, likewise."`

	Summary  string `json:"summary,omitempty" doc:"What happened, in plain words for people. It is not given in a search."`
	NextStep string `json:"next_step,omitempty" doc:"Who must act next, likewise."`

	Timeline []Event `json:"timeline" doc:"Oldest first."`
}

// DropText takes out whatever may hold what was said.
func (m *Message) DropText() {
	m.Text, m.Data, m.TextDropped = "", "", true
	for i := range m.Replies {
		m.Replies[i].Text = ""
	}
	for i := range m.Timeline {
		e := &m.Timeline[i]
		e.Raw = e.Raw[:timeline.ReceiptFields([]byte(e.Raw))]
		e.RawTLVs = ""
	}
}

// DropCost takes out what the carriers charge.
func (m *Message) DropCost() {
	m.Cost = ""
	for i := range m.Timeline {
		m.Timeline[i].Cost = ""
		m.Timeline[i].Choice = ""
	}
}

// Obstacle is an account or a carrier that sends nothing at present.
type Obstacle struct {
	Account string    `json:"account,omitempty"`
	Carrier string    `json:"carrier,omitempty"`
	State   string    `json:"state" enum:"paused,draining,down,failing"`
	By      string    `json:"by,omitempty" doc:"The operator who paused or drained it. It is never given to an account."`
	Since   time.Time `json:"since,omitzero" doc:"When that was."`
}

// AnswerDue is the answer that a handset is asked for. The message's RespondBy is its deadline.
type AnswerDue struct {
	Accept  []string `json:"accept,omitempty" doc:"Without these, any reply that does not decline accepts."`
	Decline []string `json:"decline,omitempty"`
}

// Pumping is why the pumping guard suspected a message.
type Pumping struct {
	Signal string `json:"signal" enum:"run,block,country"`
	Range  string `json:"range" doc:"A country, or a + and the digits that a block's numbers begin with."`
	Reason string `json:"reason"`
}

// Reply is an inbound message that answers another.
type Reply struct {
	ID   string    `json:"id"`
	At   time.Time `json:"at"`
	Text string    `json:"text,omitempty" doc:"Given for the first ten, except in a search."`
}

// Part is one SMS of a message.
type Part struct {
	ID        string `json:"id,omitempty" doc:"Its own id, if the application split the message."`
	State     string `json:"state"`
	CarrierID string `json:"carrier_id,omitempty"`
	Error     string `json:"error,omitempty"`
}

// Event is one line of a timeline.
type Event struct {
	At        time.Time `json:"at"`
	Event     string    `json:"event"`
	Part      int       `json:"part,omitempty" doc:"Counts from 1. It is left out for a message of one part."`
	Parts     int       `json:"parts,omitempty"`
	Account   string    `json:"account,omitempty"`
	Carrier   string    `json:"carrier,omitempty"`
	CarrierID string    `json:"carrier_id,omitempty"`
	From      string    `json:"from,omitempty" doc:"The sender, where a route rewrote it."`
	To        string    `json:"to,omitempty" doc:"The recipient, where a route rewrote it."`
	State     string    `json:"state,omitempty"`
	Status    uint32    `json:"status,omitempty" doc:"An SMPP command_status."`
	Error     string    `json:"error,omitempty" doc:"The carrier's error code."`
	Code      string    `json:"code,omitempty" doc:"Why the gateway refused the message."`
	Reason    string    `json:"reason,omitempty"`
	Meaning   string    `json:"meaning,omitempty" doc:"The status or the error code, explained. It is not given in a search."`
	Price     string    `json:"price,omitempty" doc:"What the account was charged with this event."`
	Refund    string    `json:"refund,omitempty" doc:"What it got back with this event."`
	Cost      string    `json:"cost,omitempty" doc:"What the carrier charges for this part. It is never given to an account."`
	Choice    string    `json:"choice,omitempty" doc:"Why this carrier was chosen, with what each costs. It is never given to an account."`
	RetryAt   time.Time `json:"retry_at,omitzero"`
	Rerouted  bool      `json:"rerouted,omitempty" doc:"This outcome sent the message to another carrier."`
	Corrected bool      `json:"corrected,omitempty" doc:"This late receipt replaced a state that the gateway had presumed."`
	Message   string    `json:"message,omitempty" doc:"The other message: the one that a parked receipt is about, that this one answers, or that answers it."`
	Raw       string    `json:"raw,omitempty" doc:"The receipt's text. Octets that are not UTF-8 are shown as Latin-1."`
	RawTLVs   string    `json:"raw_tlvs,omitempty" doc:"The receipt's optional parameters, in hexadecimal."`
}
