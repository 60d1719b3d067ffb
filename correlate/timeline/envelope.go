package timeline

// Content is a message's user data. The fields are those of package text's Content.
type Content struct {
	Alphabet, Coding byte
	Header, Data     []byte
}

// Wishes are the notifications that an application asked for.
type Wishes byte

// The wishes.
const (
	WantSuccess Wishes = 1 << iota
	WantFailure
	WantDeliveryAck
	WantUserAck
	WantIntermediate
	WantSent    // once the carrier has taken it
	WantRefusal // for a hook that tells a carrier's refusal from other failures
)

// Envelope is what the sender gave, and what was decided when it arrived.
type Envelope struct {
	Account  string
	From, To Address
	Content  Content
	TLVs     []byte // optional parameters to pass on, as on the wire
	Hook     *Hook  // where its notices go; nil for the account's SMPP binds
	Wishes   Wishes

	ESMClass, ProtocolID, Priority byte
	ReplaceIfPresent               bool
	DropText                       bool // once it is no longer needed
	DropTextEarly                  bool // that is, once it can no longer be sent, even before it is final; from format 2
	OwnValidity                    bool // the sender chose Expires
	AccountValidity                bool // its account's settings chose Expires, and not a default

	// If the sender split the message, this is part Seq of Total.
	Total, Seq byte
	Reference  uint16

	ServiceType     string
	SendAt, Expires Time
	Route           string // the key of the rule that it is queued under
	Node            string // the only node of a cluster that may send it, if any
	Units           int    // the parts that it counts for in limits
	Group           ID     // shared by the messages of one request; zero if it is alone
	ReplyTo         ID

	Price  int64 // what the account is charged for it, or for this segment, in millionths; from format 2
	Priced bool  // it has a price, even if that is zero

	TextSum   uint32     // of its sender and its whole text, if its account refuses repeats; from format 2
	Suspicion *Suspicion // of the pumping guard, if it has any; from format 2

	ClientReference string
	RequestKey      string // on a request's first message: its idempotency key
	RequestDigest   uint64 // and what it asked for

	Code          string // that a reply may quote
	RespondBy     Time
	Place         int // its handset's number in the group's watch, from 1
	EscalatedFrom ID
	Question      *Question // only on a watch
}

// ValidityChosen reports whether somebody chose Expires, so that the carrier is told of it.
// A default is not passed on: some carriers refuse or drop a message that has a validity period.
func (e *Envelope) ValidityChosen() bool { return e.OwnValidity || e.AccountValidity }

// HookStyle is the form of an HTTP call. Its values are stored and never change.
type HookStyle byte

// The styles.
const (
	Webhook HookStyle = iota // JSON, signed as Standard Webhooks specifies
	KannelHook
	JasminHook
	ServiceHook // Kannel's sms-service, whose answer is a reply
	TwilioHook  // a signed form, as from Twilio; from format 2
)

// Hook says that a message's notices are HTTP calls.
type Hook struct {
	Style  HookStyle
	URL    string // if the request gave one; otherwise the configuration has it
	Lane   string // shared by calls to one endpoint, and never empty
	Detail string // whatever else the style needs
}

// Segment is one part of a message that its sender split. It has its own id and receipt.
type Segment struct {
	Present bool
	Content Content
	TLVs    []byte
	Wishes  Wishes
	Outcome State
	Error   string

	CarrierID string // of an inbound one, if its carrier gave one
}
