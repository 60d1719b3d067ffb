package text

import "errors"

const (
	maxOctets = 140 // of user data in one SMS, with its header

	// MaxParts is the most parts that a message can have.
	MaxParts = 255
)

// ErrTooLong reports content that needs more than [MaxParts], or whose header leaves no room.
var ErrTooLong = errors.New("the message does not fit in 255 parts")

// Method is a way of carrying a long message. Its values never change.
type Method byte

// The methods.
const (
	UDH8    Method = iota // parts with a header and an 8-bit reference
	UDH16                 // parts with a header and a 16-bit reference
	SAR                   // parts with the sar_ TLVs
	Payload               // one PDU with message_payload; the peer splits it
)

var methodNames = [...]string{"udh8", "udh16", "sar", "payload"}

func (m Method) String() string { return nameOf(methodNames[:], byte(m)) }

// UnmarshalText reads the name that String gives.
func (m *Method) UnmarshalText(name []byte) error { return valueOf(methodNames[:], name, (*byte)(m)) }

// overhead is the length of the concatenation element. With SAR the SMSC adds
// one, and may choose the longer kind.
func (m Method) overhead() int {
	if m == UDH16 || m == SAR {
		return 6
	}
	return 5
}

// Split cuts c into the fewest parts that each fit an SMS. It never cuts through
// an escape sequence or a surrogate pair. The parts share c's memory.
func (c Content) Split(method Method) ([]Content, error) {
	if c.FitsSMS() {
		return []Content{c}, nil
	}
	parts, err := c.Parts(method)
	if err == nil && method == Payload {
		return []Content{c}, nil
	}
	return parts, err
}

// Parts is [Content.Split] for a stretch of a longer message: there is room for the concatenation element even in a single part.
func (c Content) Parts(method Method) ([]Content, error) {
	var parts []Content
	for rest := c.Data; len(rest) > 0 || parts == nil; {
		n := c.fit(rest, method.overhead())
		if n < min(len(rest), 1) || len(parts) == MaxParts {
			return nil, ErrTooLong
		}
		part := c
		part.Data, rest = rest[:n:n], rest[n:]
		parts = append(parts, part)
	}
	return parts, nil
}

// FitsSMS reports whether c needs no splitting.
func (c Content) FitsSMS() bool { return c.fit(c.Data, 0) == len(c.Data) }

// FitsPart reports whether c fits in one part of a long message.
func (c Content) FitsPart(method Method) bool { return c.fit(c.Data, method.overhead()) == len(c.Data) }

// fit returns how many octets from the start of data go into one SMS, beside
// c's header and extra octets of header. It is negative if the header alone is too long.
func (c Content) fit(data []byte, extra int) int {
	room := maxOctets
	if header := len(c.Header) + extra; header > 0 {
		room -= 1 + header
	}
	switch {
	case room < 0:
		return -1
	case c.Alphabet == Binary:
		return min(room, len(data))
	case c.Alphabet == UCS2:
		return fitUCS2(data, room)
	}
	septets, n := room*8/7, 0
	if c.Alphabet == GSM && len(data) <= septets { // each octet is one septet
		return len(data)
	}
	for n < len(data) {
		octets, cost := 1, 1
		if c.Alphabet == GSM && data[n] == escape && n+1 < len(data) {
			octets, cost = 2, 2
		} else if c.Alphabet != GSM && len(septetsOf[rune(data[n])]) == 2 {
			cost = 2 // the SMSC will send it as an escape sequence
		}
		septets -= cost
		if septets < 0 {
			break
		}
		n += octets
	}
	return n
}

func fitUCS2(data []byte, room int) int {
	if len(data) <= room {
		return len(data)
	}
	n := room &^ 1
	if n >= 2 && data[n-2]&0xFC == 0xD8 { // the first half of a surrogate pair
		n -= 2
	}
	return n
}
