package pumping

import "github.com/cespare/xxhash/v2"

// A generation of served handsets ends at this size or this age. A handset is forgotten after a whole generation without a message.
const (
	generationSize = 500_000
	generationAge  = 90 * day
)

// A fingerprint stands for a handset.
type fingerprint uint32

func fingerprintOf(digits string) fingerprint { return fingerprint(xxhash.Sum64String(digits)) }

// served are the handsets that have had a message. The zero value has none.
type served struct {
	current, previous map[fingerprint]struct{}
	since             seconds // when the current generation began
}

func (s *served) has(f fingerprint) bool {
	if _, ok := s.current[f]; ok {
		return true
	}
	_, ok := s.previous[f]
	return ok
}

func (s *served) add(f fingerprint, now seconds) {
	if s.current == nil || len(s.current) >= generationSize || now-s.since >= generationAge {
		*s = served{current: make(map[fingerprint]struct{}), previous: s.current, since: now}
	}
	s.current[f] = struct{}{}
}

func (s *served) remove(f fingerprint) {
	delete(s.current, f)
	delete(s.previous, f)
}
