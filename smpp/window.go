package smpp

import (
	"cmp"
	"slices"
	"time"
)

const maxSequence = 0x7FFFFFFF // §5.1.4

// A call is a request that awaits its response.
type call struct {
	command  Command
	order    uint64 // counts the session's requests; unlike a sequence number it never wraps
	sent     time.Time
	windowed bool // false for enquire_link and unbind, which need no slot
	done     func(Result)
}

// A window tracks one session's calls. The session's mutex guards it.
type window struct {
	calls    map[uint32]call
	used     int
	sequence uint32

	issued, written, answered uint64 // the highest order that got so far
	lastAnswer                time.Time
}

// nextSequence wraps to 1 and skips numbers that are still in flight.
func (w *window) nextSequence() uint32 {
	for {
		w.sequence = w.sequence%maxSequence + 1
		if _, busy := w.calls[w.sequence]; !busy {
			return w.sequence
		}
	}
}

func (w *window) add(sequence uint32, c call) {
	w.issued++
	c.order = w.issued
	w.calls[sequence] = c
	if c.windowed {
		w.used++
	}
}

func (w *window) drop(sequence uint32, c call) {
	delete(w.calls, sequence)
	if c.windowed {
		w.used--
	}
}

// answer removes the call that a response belongs to, if any.
func (w *window) answer(sequence uint32, response Command, now time.Time) (call, bool) {
	c, ok := w.calls[sequence]
	if !ok || (response != c.command.Response() && response != CmdGenericNack) {
		return call{}, false
	}
	w.drop(sequence, c)
	w.answered, w.lastAnswer = max(w.answered, c.order), now
	return c, true
}

// overdue spares a call that is queued at a slow peer which keeps answering in order.
func (w *window) overdue(c call, cutoff time.Time) bool {
	return !c.sent.After(cutoff) && (w.answered > c.order || !w.lastAnswer.After(cutoff))
}

// remove takes out the chosen calls and returns them, oldest first.
func (w *window) remove(chosen func(call) bool) []call {
	var calls []call
	for sequence, c := range w.calls {
		if chosen(c) {
			w.drop(sequence, c)
			calls = append(calls, c)
		}
	}
	slices.SortFunc(calls, func(a, b call) int { return cmp.Compare(a.order, b.order) })
	return calls
}
