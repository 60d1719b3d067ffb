package db

import (
	"fmt"
	"sync"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// blanks are messages that wait to be used again. Messages are the bulk of what is
// allocated, and one that has just been given up is still in the processor's cache.
var blanks = sync.Pool{New: func() any { return new(timeline.Message) }}

func blankMessage(id timeline.ID) *timeline.Message {
	m, _ := blanks.Get().(*timeline.Message)
	m.ID = id
	return m
}

// compact leaves r with only its log, which takes a third of the memory.
func (r *Record) compact() {
	r.final = r.State.Final()
	*r.Message = timeline.Message{Attempts: emptied(r.Attempts), Notices: emptied(r.Notices)}
	blanks.Put(r.Message)
	r.Message = nil
}

func (r *Record) isCompact() bool { return r.Message == nil }

// expand folds the log of a compact record.
func (r *Record) expand() error {
	if !r.isCompact() {
		return nil
	}
	m := blankMessage(r.ID)
	if err := m.Fold(r.log); err != nil {
		return fmt.Errorf("loading message %v: %w", r.ID, err)
	}
	r.Message = m
	return nil
}

// compactSent compacts the messages that now wait for their receipts.
func (m *memory) compactSent(replaying bool) {
	for _, r := range m.justSent {
		if r.changedIn == 0 || r.isCompact() || r.State != timeline.Sent {
			continue
		}
		if replaying {
			dues := r.Dues()
			timer := dues[timeline.Timer]
			r.awaitsOnlyReceipt = dues == timeline.Dues{timeline.Timer: timer} && timer > r.changedAt.Add(nearFuture)
		}
		r.compact()
	}
	m.justSent = emptied(m.justSent)
}
