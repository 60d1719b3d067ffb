package capture

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// secret stands for a password of any length.
	secret = "********"
	// firstVendorTag begins the TLVs that may hold anything (§5.3.2).
	firstVendorTag = 0x1400
)

func isLogin(c smpp.Command) bool {
	return c == smpp.CmdBindTransceiver || c == smpp.CmdBindTransmitter || c == smpp.CmdBindReceiver || c == smpp.CmdOutbind
}

// withoutPassword returns a copy of a bind or an outbind. Of one that is malformed, any part may be the password.
func withoutPassword(frame []byte, keepName bool) []byte {
	p, err := smpp.Decode(frame)
	mask := func(name, password *string) {
		if !keepName {
			*name = secret
		}
		if *password != "" {
			*password = secret
		}
	}
	switch body := p.Body.(type) {
	case *smpp.Bind:
		mask(&body.SystemID, &body.Password)
	case *smpp.Outbind:
		mask(&body.SystemID, &body.Password)
	}
	if err == nil {
		if masked, err := p.AppendBinary(nil); err == nil {
			return masked
		}
	}
	frame = slices.Clone(frame)
	blot(frame[headerLength:])
	return frame
}

func blot(octets []byte) bool {
	for n := copy(octets, "********************************"); n < len(octets); n *= 2 {
		copy(octets[n:], octets[:n])
	}
	return len(octets) > 0
}

// A cursor walks a PDU's body. Decoding would allocate, and could not say where the text lies.
type cursor struct {
	rest []byte
	lost bool // the body ended too soon
}

func (c *cursor) take(n int) []byte {
	if n > len(c.rest) {
		c.lost, n = true, len(c.rest)
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) octet() byte {
	if b := c.take(1); len(b) > 0 {
		return b[0]
	}
	return 0
}

// skip passes fields: an 's' for each C string and a '.' for each octet.
func (c *cursor) skip(fields string) {
	n := 0
	for i := range len(fields) {
		for fields[i] == 's' && n < len(c.rest) && c.rest[n] != 0 {
			n++
		}
		n++
	}
	c.take(n)
}

// maskText overwrites whatever in a PDU may be a message's text, and reports whether there was any.
func maskText(frame []byte) (masked bool) {
	c := cursor{rest: frame[headerLength:]}
	esm := byte(0)
	short := []byte(nil)
	command := commandOf(frame)
	switch command {
	case smpp.CmdSubmitSM, smpp.CmdDeliverSM, smpp.CmdSubmitMulti:
		c.skip("s..s")
		c.skipDestinations(command)
		esm = c.octet()
		c.skip("..ss....")
		short = c.take(int(c.octet()))
	case smpp.CmdDataSM:
		c.skip("s..s..s")
		esm = c.octet()
		c.skip("..")
	case smpp.CmdReplaceSM:
		c.skip("s..sss..")
		short = c.take(int(c.octet()))
	case smpp.CmdQuerySM, smpp.CmdCancelSM, smpp.CmdAlertNotification:
		return false
	default: // a command that we do not know may carry text anywhere
		return !command.IsResponse() && !isLogin(command) && blot(c.rest)
	}
	if command != smpp.CmdDeliverSM && command != smpp.CmdDataSM {
		esm &^= smpp.ESMTypeMask
	}
	masked = maskUserData(short, esm)
	for len(c.rest) > 0 {
		if head := c.take(4); !c.lost {
			tag := smpp.Tag(binary.BigEndian.Uint16(head))
			value := c.take(int(binary.BigEndian.Uint16(head[2:])))
			masked = (tag == smpp.TagMessagePayload && maskUserData(value, esm)) || (tag >= firstVendorTag && blot(value)) || masked
		}
	}
	return (c.lost && blot(frame[headerLength:])) || masked
}

func (c *cursor) skipDestinations(command smpp.Command) {
	if command != smpp.CmdSubmitMulti {
		c.skip("..s")
		return
	}
	for range c.octet() {
		if c.octet() == 1 { // an address, and not a list's name
			c.skip("..")
		}
		c.skip("s")
	}
}

// maskUserData spares a receipt's fields, and the header that numbers the parts of a long message.
func maskUserData(data []byte, esm byte) bool {
	switch {
	case esm&(smpp.ESMReceipt|smpp.ESMIntermediate) != 0:
		return blot(data[timeline.ReceiptFields(data):])
	case esm&smpp.ESMUDH != 0 && (bytes.HasPrefix(data, []byte{5, 0, 3}) || bytes.HasPrefix(data, []byte{6, 8, 4})):
		return blot(data[min(1+int(data[0]), len(data)):])
	default:
		return blot(data)
	}
}
