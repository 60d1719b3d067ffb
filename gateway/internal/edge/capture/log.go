package capture

import (
	"encoding/binary"
	"iter"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/smpp"
)

const (
	headerLength = 16
	responseBit  = smpp.CmdGenericNack

	// maxKept is as much as is kept of one PDU.
	maxKept = 2 << 10
	// A half of a log may always grow to assured, and to maxHalf while its side has lent less than maxLent.
	assured = 4 << 10
	maxHalf = 128 << 10
	maxLent = 16 << 20

	maxOpening    = 512
	maxKeepalives = 8
)

// A record is a PDU behind its time since the connection opened, its flags and the length that was kept.
type record []byte

const (
	recordHead = 8 + 1 + 2

	flagSent   = 1
	flagHidden = 2 // some text has been masked
)

func appendRecord(b []byte, at time.Duration, sent bool, frame []byte) []byte {
	var flags byte
	if sent {
		flags = flagSent
	}
	b = append(binary.LittleEndian.AppendUint64(b, uint64(at)), flags, byte(len(frame)), byte(len(frame)>>8))
	return append(b, frame...)
}

func (r record) at() time.Duration { return time.Duration(binary.LittleEndian.Uint64(r)) }
func (r record) is(flag byte) bool { return r[8]&flag != 0 }
func (r record) frame() []byte     { return r[recordHead:] }

// length is that of the PDU on the wire.
func (r record) length() int { return int(binary.BigEndian.Uint32(r.frame())) }

func (r record) hideText() {
	if maskText(r.frame()) {
		r[8] |= flagHidden
	}
}

func commandOf(frame []byte) smpp.Command { return smpp.Command(binary.BigEndian.Uint32(frame[4:])) }

func each(octets []byte) iter.Seq[record] {
	return func(yield func(record) bool) {
		for len(octets) > 0 {
			n := recordHead + int(binary.LittleEndian.Uint16(octets[9:]))
			if !yield(octets[:n:n]) {
				return
			}
			octets = octets[n:]
		}
	}
}

// A log is two halves that take turns: when the young one is full, the old one is
// overwritten. The bind and the last enquire_links are apart, so that traffic does
// not push out the one, nor a quiet night's worth of the other push out traffic.
type log struct {
	young, old          []byte
	opening, keepalives []byte
	borrowed            int64
}

func (l *log) add(at time.Duration, sent bool, frame []byte, lent *atomic.Int64) record {
	frame = frame[:min(len(frame), maxKept)]
	for n := recordHead + len(frame); len(l.young)+n > cap(l.young); {
		if !l.grow(lent) {
			l.young, l.old = l.old[:0], l.young
		}
	}
	start := len(l.young)
	l.young = appendRecord(l.young, at, sent, frame)
	return l.young[start:]
}

func (l *log) grow(lent *atomic.Int64) bool {
	size := max(2*cap(l.young), 256)
	if more := int64(size / 2); size > assured {
		if size > maxHalf || lent.Load()+more > maxLent {
			return false
		}
		lent.Add(more)
		l.borrowed += more
	}
	l.young = append(make([]byte, 0, size), l.young...)
	return true
}

func (l *log) addOpening(at time.Duration, sent bool, frame []byte) bool {
	fits := len(l.opening)+recordHead+len(frame) <= maxOpening
	if fits {
		l.opening = appendRecord(l.opening, at, sent, frame)
	}
	return fits
}

func (l *log) addKeepalive(at time.Duration, sent bool, frame []byte) {
	const size = recordHead + headerLength
	if len(l.keepalives) == maxKeepalives*size {
		l.keepalives = l.keepalives[:copy(l.keepalives, l.keepalives[size:])]
	}
	l.keepalives = appendRecord(l.keepalives, at, sent, frame)
}

func (l *log) size() int { return cap(l.young) + cap(l.old) }

// edit lets keep change each record in place, and removes those that it turns down.
func (l *log) edit(keep func(record) bool) {
	for _, half := range [...]*[]byte{&l.old, &l.young} {
		kept := (*half)[:0]
		for r := range each(*half) {
			if keep(r) {
				kept = append(kept, r...)
			}
		}
		clear(kept[len(kept):cap(kept)])
		*half = kept
	}
}
