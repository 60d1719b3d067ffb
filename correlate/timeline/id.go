package timeline

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// Time is a moment in milliseconds since 1970. Zero means none.
type Time int64

// At converts t. The zero [time.Time] gives zero.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// UTC converts t back.
func (t Time) UTC() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t)).UTC()
}

// Add returns the moment d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// ID names a message. Its high 52 bits count microseconds from the start of 2025
// and its low 11 name the journal that holds it; see [ID.Watch] for the one between.
// So ids sort by acceptance, and
// a journal that is restored from a backup gives none of them twice.
type ID uint64

const (
	journalBits = 12
	idEpoch     = Time(1735689600000)
)

// FirstID returns the lowest id that a message accepted at t can have.
func FirstID(t Time) ID { return ID(min(max(t-idEpoch, 0), 1<<52/1000)*1000) << journalBits }

// Next returns the id that a journal gives at time now, having last given id.
func (id ID) Next(now Time, journal uint16) ID {
	return max(FirstID(now), (id>>journalBits+1)<<journalBits) | ID(journal)
}

// MaxJournal is the highest number that a journal can have.
const MaxJournal = watchBit - 1

// Journal returns the number of the journal that holds the message.
func (id ID) Journal() uint16 { return uint16(id & MaxJournal) }

// Time returns the moment that id holds: that of its acceptance, unless the clock was set back.
func (id ID) Time() Time { return idEpoch + Time(id>>journalBits/1000) }

// String returns sixteen hexadecimal digits.
func (id ID) String() string {
	var raw [8]byte
	var digits [16]byte
	binary.BigEndian.PutUint64(raw[:], uint64(id))
	hex.Encode(digits[:], raw[:])
	return string(digits[:])
}

// OrNone is String, but gives "" for zero.
func (id ID) OrNone() string {
	if id == 0 {
		return ""
	}
	return id.String()
}

// Segment returns the id of one part of a message that its sender split: two
// more digits. Zero stands for the whole message.
func (id ID) Segment(seq byte) string {
	if seq == 0 {
		return id.String()
	}
	return id.String() + hex.EncodeToString([]byte{seq})
}

// sidPrefix fills an id up to the 32 digits of one of Twilio's.
const sidPrefix = "SM0000000000000000"

// SID returns the id as Twilio's API gives it.
func (id ID) SID() string { return sidPrefix + id.String() }

// ParseID reads what [ID.Segment] or [ID.SID] wrote. The digits may be in either case.
func ParseID(s string) (id ID, seq byte, ok bool) {
	s = strings.TrimPrefix(s, sidPrefix)
	if len(s) != 16 && len(s) != 18 {
		return 0, 0, false
	}
	n, err := strconv.ParseUint(s[:16], 16, 64)
	suffix, suffixErr := strconv.ParseUint("0"+s[16:], 16, 8)
	return ID(n), byte(suffix), err == nil && suffixErr == nil && n != 0
}

// CarrierKey is the form in which carriers' ids are compared: without regard to
// case, surrounding spaces, a "0x" or leading zeros.
func CarrierKey(id string) string {
	id = strings.TrimSpace(id)
	if len(id) > 2 && id[0] == '0' && id[1]|0x20 == 'x' {
		id = id[2:]
	}
	for len(id) > 1 && id[0] == '0' {
		id = id[1:]
	}
	return strings.ToLower(id)
}
