// Package recent counts what was sent to each handset within a period that slides.
//
// It keeps hashes, and no number or text. They are the same on every node, so that journals can tell each other what they have sent.
package recent

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// MaxSends is the most that a window keeps of each journal, at about 50 bytes each. Past that it forgets the oldest early.
const MaxSends = 1_000_000

// A Key names what is counted. Its high half stands for the handset alone, so that all of a handset's keys can be found.
type Key uint64

// HandsetKey counts all messages to a number.
func HandsetKey(digits string) Key { return Key(xxhash.Sum64String(digits)) }

// WithText returns the key that counts only the handset's messages with one checksum.
func (k Key) WithText(sum uint32) Key { return k ^ Key(sum) }

func (k Key) sameHandset(other Key) bool { return k>>32 == other>>32 }

// A Send is one thing that is counted. Nodes exchange it as JSON.
type Send struct {
	Key Key           `json:"k"`
	At  timeline.Time `json:"t"`
}

// Window has the sends of one account. The zero value is empty.
type Window struct {
	counts map[Key]int32
	own    []Send            // oldest first
	others map[uint16][]Send // by journal

	unreported int  // how many at the end of own
	reportAnew bool // the next report begins with the oldest
}

// Count returns how many sends have a key.
func (w *Window) Count(k Key) int { return int(w.counts[k]) }

// Add counts a send of this journal.
func (w *Window) Add(s Send) {
	w.own = w.add(w.own, s)
	w.unreported++
}

func (w *Window) add(sends []Send, s Send) []Send {
	if w.counts == nil {
		w.counts = make(map[Key]int32)
	}
	w.counts[s.Key]++
	return w.dropFirst(append(sends, s), len(sends)+1-MaxSends)
}

func (w *Window) dropFirst(sends []Send, n int) []Send {
	if n <= 0 {
		return sends
	}
	for _, s := range sends[:n] {
		if count := w.counts[s.Key]; count > 1 {
			w.counts[s.Key] = count - 1
		} else {
			delete(w.counts, s.Key)
		}
	}
	if len(w.counts) == 0 {
		w.counts = nil // a map never shrinks
	}
	if n == len(sends) {
		return nil
	}
	return sends[n:]
}

// Expire forgets what was sent up to a time.
func (w *Window) Expire(upTo timeline.Time) {
	expire := func(sends []Send) []Send {
		n := 0
		for n < len(sends) && sends[n].At <= upTo {
			n++
		}
		return w.dropFirst(sends, n)
	}
	w.own = expire(w.own)
	for journal, sends := range w.others {
		w.others[journal] = expire(sends)
	}
}

// Forget removes all that was sent to a handset. Its time grows with the window.
func (w *Window) Forget(handset Key) {
	isTheirs := func(s Send) bool {
		if s.Key.sameHandset(handset) {
			delete(w.counts, s.Key)
			return true
		}
		return false
	}
	reported := len(w.own) - min(w.unreported, len(w.own))
	rest := slices.DeleteFunc(w.own[reported:], isTheirs)
	w.unreported = len(rest)
	w.own = append(slices.DeleteFunc(w.own[:reported], isTheirs), rest...)
	for journal, sends := range w.others {
		w.others[journal] = slices.DeleteFunc(sends, isTheirs)
	}
}

// A Report is what one journal has added to a window.
type Report struct {
	Sends []Send `json:"sends"`
	// Anew is set if it begins again with the oldest, in place of all that was heard from that journal.
	Anew bool `json:"anew,omitempty"`
}

// ReportAnew has the reports begin again, for a journal that has missed the earlier ones.
func (w *Window) ReportAnew() {
	w.unreported = len(w.own)
	w.reportAnew = true
}

// Report returns up to limit of the sends that have not been reported.
func (w *Window) Report(limit int) Report {
	waiting := w.own[len(w.own)-min(w.unreported, len(w.own)):]
	sends := slices.Clone(waiting[:min(len(waiting), limit)])
	w.unreported = len(waiting) - len(sends)
	if len(sends) == 0 {
		return Report{}
	}
	r := Report{Sends: sends, Anew: w.reportAnew}
	w.reportAnew = false
	return r
}

// Hear takes another journal's report.
func (w *Window) Hear(journal uint16, r Report) {
	if len(r.Sends) == 0 {
		return
	}
	if w.others == nil {
		w.others = make(map[uint16][]Send)
	}
	sends := w.others[journal]
	if r.Anew {
		sends = w.dropFirst(sends, len(sends))
	}
	for _, s := range r.Sends {
		sends = w.add(sends, s)
	}
	w.others[journal] = sends
}
