package smpp

import (
	"encoding/binary"
	"fmt"
)

const (
	headerLength = 16

	// MaxLength is the longest PDU that is read or written: a full
	// message_payload with ample room for everything else.
	MaxLength = 128 << 10
)

// Body is the part of a PDU after its header: a pointer to one of this
// package's PDU types, such as [*SubmitSM].
type Body interface {
	Command() Command
	fields(*codec)
}

// PDU is one protocol data unit (§3.2).
type PDU struct {
	Status   Status
	Sequence uint32
	Body     Body
}

// BodyError reports a PDU whose body is malformed or whose command is unknown.
// The stream that it came from is still in step.
type BodyError struct {
	Command Command
	Status  Status // the status that refuses it
	Reason  string
}

func (e *BodyError) Error() string { return fmt.Sprintf("smpp: %v: %s", e.Command, e.Reason) }

// LengthError reports a command_length that no PDU can have. The stream is lost.
type LengthError struct{ Length uint32 }

func (e *LengthError) Error() string {
	return fmt.Sprintf("smpp: impossible command_length %d", e.Length)
}

// AppendBinary appends p as it goes on the wire. On an error b is returned unchanged.
func (p PDU) AppendBinary(b []byte) ([]byte, error) {
	var c codec
	return c.encode(b, p)
}

func (c *codec) encode(b []byte, p PDU) ([]byte, error) {
	command := p.Body.Command()
	*c = codec{buf: b}
	for _, word := range [...]uint32{0, uint32(command), uint32(p.Status), p.Sequence} {
		c.buf = binary.BigEndian.AppendUint32(c.buf, word)
	}
	// A refusal has no body (§4.4.2), except deliver_sm_resp, which always has its NUL, and those that have only TLVs.
	if request := command &^ responseBit; p.Status == StatusOK || !command.IsResponse() || request == CmdDeliverSM || request == CmdCancelSM || request == CmdReplaceSM {
		p.Body.fields(c)
	}
	out := c.buf
	c.buf = nil
	if len(out)-len(b) > MaxLength {
		c.fail(StatusInvalidCommandLength, "%s is longer than 128 KiB", "the PDU")
	}
	if c.fault != "" {
		return b, &BodyError{command, c.status, c.fault}
	}
	binary.BigEndian.PutUint32(out[len(b):], uint32(len(out)-len(b)))
	return out, nil
}

// Decode reads one whole PDU. Byte slices in the result point into frame.
//
// With a [*BodyError] the PDU holds every field that could be read, and its Body
// is nil only if the command is unknown. A response may lack its body.
func Decode(frame []byte) (PDU, error) {
	var c codec
	return c.decode(frame)
}

func (c *codec) decode(frame []byte) (PDU, error) {
	if len(frame) < headerLength {
		return PDU{}, &LengthError{uint32(len(frame))}
	}
	if length := binary.BigEndian.Uint32(frame); length > MaxLength || int(length) != len(frame) {
		return PDU{}, &LengthError{length}
	}
	command := Command(binary.BigEndian.Uint32(frame[4:]))
	p := PDU{Status(binary.BigEndian.Uint32(frame[8:])), binary.BigEndian.Uint32(frame[12:]), newBody(command)}
	if p.Body == nil {
		return p, &BodyError{command, StatusInvalidCommand, "unknown command"}
	}
	if command.IsResponse() && len(frame) == headerLength {
		return p, nil
	}
	*c = codec{buf: frame[headerLength:], decoding: true}
	p.Body.fields(c)
	if c.fault != "" {
		return p, &BodyError{command, c.status, c.fault}
	}
	return p, nil
}

// newBody returns an empty body for the command, or nil if there is none.
func newBody(c Command) Body {
	switch c {
	case CmdSubmitSM:
		return new(SubmitSM)
	case CmdSubmitSM | responseBit:
		return new(SubmitSMResp)
	case CmdDeliverSM:
		return new(DeliverSM)
	case CmdDeliverSM | responseBit:
		return new(DeliverSMResp)
	case CmdDataSM:
		return new(DataSM)
	case CmdDataSM | responseBit:
		return new(DataSMResp)
	case CmdSubmitMulti:
		return new(SubmitMulti)
	case CmdSubmitMulti | responseBit:
		return new(SubmitMultiResp)
	case CmdQuerySM:
		return new(QuerySM)
	case CmdQuerySM | responseBit:
		return new(QuerySMResp)
	case CmdCancelSM:
		return new(CancelSM)
	case CmdCancelSM | responseBit:
		return new(CancelSMResp)
	case CmdReplaceSM:
		return new(ReplaceSM)
	case CmdReplaceSM | responseBit:
		return new(ReplaceSMResp)
	case CmdEnquireLink:
		return new(EnquireLink)
	case CmdEnquireLink | responseBit:
		return new(EnquireLinkResp)
	case CmdUnbind:
		return new(Unbind)
	case CmdUnbind | responseBit:
		return new(UnbindResp)
	case CmdBindTransceiver:
		return &Bind{Mode: Transceiver}
	case CmdBindTransceiver | responseBit:
		return &BindResp{Mode: Transceiver}
	case CmdBindTransmitter:
		return &Bind{Mode: Transmitter}
	case CmdBindTransmitter | responseBit:
		return &BindResp{Mode: Transmitter}
	case CmdBindReceiver:
		return &Bind{Mode: Receiver}
	case CmdBindReceiver | responseBit:
		return &BindResp{Mode: Receiver}
	case CmdGenericNack:
		return new(GenericNack)
	case CmdOutbind:
		return new(Outbind)
	case CmdAlertNotification:
		return new(AlertNotification)
	}
	return nil
}
