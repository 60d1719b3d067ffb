package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Place is a position in a lane.
type Place struct {
	Due timeline.Time
	ID  timeline.ID
}

// End is after every place.
func End() Place { return Place{Due: math.MaxInt64} }

// Compare orders places as a lane does.
func (p Place) Compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Due, q.Due), cmp.Compare(p.ID, q.ID))
}

const placeLength = 16

func appendPlace(b []byte, p Place) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, uint64(p.Due)), uint64(p.ID))
}

func placeOf(key []byte) Place {
	return Place{timeline.Time(binary.BigEndian.Uint64(key[len(key)-placeLength:])), idOf(key)}
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

// targeted is set in the priority octet of a lane whose key ends with a node.
const targeted = 0x80

func appendLane(b []byte, l timeline.Lane) []byte {
	if l.Node != "" {
		l.Priority |= targeted
	}
	b = append(b, lanePrefix, byte(l.Task), l.Priority, byte(l.Bind))
	for _, s := range [...]string{l.Account, l.Route, l.Avoid, l.Carrier} {
		b = appendString(b, s)
	}
	if l.Node != "" {
		b = appendString(b, l.Node)
	}
	return b
}

func laneOf(key []byte) (l timeline.Lane, ok bool) {
	if len(key) < 4+placeLength {
		return l, false
	}
	l = timeline.Lane{Task: timeline.Task(key[1]), Priority: key[2] &^ targeted, Bind: int(key[3])}
	names := []*string{&l.Account, &l.Route, &l.Avoid, &l.Carrier}
	if key[2]&targeted != 0 {
		names = append(names, &l.Node)
	}
	ok = cutStrings(key[4:len(key)-placeLength], names...)
	return l, ok
}

// cutStrings reads what appendString wrote, and reports whether that was all of b.
func cutStrings(b []byte, into ...*string) bool {
	for _, s := range into {
		length, n := binary.Uvarint(b)
		if n <= 0 || length > uint64(len(b)-n) {
			return false
		}
		*s, b = string(b[n:n+int(length)]), b[n+int(length):]
	}
	return len(b) == 0
}

// QueueFronts returns the first place of each lane that has any. It reads one key for each.
func (s *Store) QueueFronts() (map[timeline.Lane]Place, error) {
	lanes := make(map[timeline.Lane]Place)
	for from := []byte{lanePrefix}; ; {
		var lane timeline.Lane
		found, ok := false, true
		err := s.scanReadable(from, []byte{lanePrefix + 1}, func(key, _ []byte) bool {
			if lane, ok = laneOf(key); ok {
				lanes[lane] = placeOf(key)
				found = true
			}
			return false
		})
		if !ok {
			err = errors.New("the store holds a malformed queue key")
		}
		if err != nil || !found {
			return lanes, err
		}
		from = appendPlace(appendLane(nil, lane), End())
	}
}

// Places returns up to limit places of a lane, from a given one on, and the place that follows them.
func (s *Store) Places(lane timeline.Lane, from Place, limit int) (places []Place, next Place, err error) {
	next = End()
	err = s.scanReadable(appendPlace(appendLane(nil, lane), from), appendPlace(appendLane(nil, lane), End()), func(key, _ []byte) bool {
		if len(places) == limit {
			next = placeOf(key)
			return false
		}
		places = append(places, placeOf(key))
		return true
	})
	return places, next, err
}
