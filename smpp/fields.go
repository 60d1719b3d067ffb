package smpp

// Address is a number or name with its type of number and numbering plan (§5.2.5, §5.2.6).
type Address struct {
	TON, NPI byte
	Addr     string
}

// Common values of [Address.TON] and [Address.NPI].
const (
	TONUnknown       = 0
	TONInternational = 1
	TONNational      = 2
	TONAlphanumeric  = 5

	NPIUnknown = 0
	NPIISDN    = 1
)

// Values of interface_version (§5.2.4).
const (
	Version33 = 0x33
	Version34 = 0x34
)

// Bits of esm_class (§5.2.12).
const (
	ESMModeMask     = 0x03
	ESMReceipt      = 0x04 // an SMSC delivery receipt
	ESMDeliveryAck  = 0x08 // the handset acknowledges delivery
	ESMUserAck      = 0x10 // the handset's user acknowledges: a read receipt
	ESMIntermediate = 0x20 // a notification that is not final
	ESMTypeMask     = 0x3C
	ESMUDH          = 0x40 // the user data begins with a header
	ESMReplyPath    = 0x80
)

// Bits of registered_delivery (§5.2.17).
const (
	RegisterFinal        = 0x01 // a receipt for success or failure
	RegisterFailure      = 0x02 // a receipt for failure only
	RegisterFinalMask    = 0x03
	RegisterDeliveryAck  = 0x04
	RegisterUserAck      = 0x08
	RegisterIntermediate = 0x10
)

// MessageState is a message_state (§5.2.28).
type MessageState byte

// The states of SMPP 3.4.
const (
	StateEnroute MessageState = iota + 1
	StateDelivered
	StateExpired
	StateDeleted
	StateUndeliverable
	StateAccepted
	StateUnknown
	StateRejected
)

// String returns the word that a receipt's text uses for s (Appendix B).
func (s MessageState) String() string {
	words := [...]string{"ENROUTE", "DELIVRD", "EXPIRED", "DELETED", "UNDELIV", "ACCEPTD", "UNKNOWN", "REJECTD"}
	if s < StateEnroute || s > StateRejected {
		s = StateUnknown
	}
	return words[s-1]
}

// BindMode says in which directions a session carries messages.
type BindMode byte

// The three kinds of bind (§2.2).
const (
	Transceiver BindMode = iota
	Transmitter
	Receiver
)

func (m BindMode) String() string {
	switch m {
	case Transmitter:
		return "transmitter"
	case Receiver:
		return "receiver"
	default:
		return "transceiver"
	}
}

func (m BindMode) command() Command {
	switch m {
	case Transmitter:
		return CmdBindTransmitter
	case Receiver:
		return CmdBindReceiver
	default:
		return CmdBindTransceiver
	}
}
