// Package sharing keeps a journal in step with the log of the changes that hold for the whole gateway.
//
// A change is written to the log before anything that follows from it is on the disk, answered
// or sent. Every journal then applies the log in its order, the writer's too, so all end up the same.
// A single gateway does this just as a node of a cluster does.
//
// While the log cannot be written, the journal that has a change for it takes no new work.
// While it cannot be read, a journal sends nothing, since it may lack an opt-out or a pause.
package sharing

import (
	"context"
	"slices"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Log is the shared log, as one journal uses it. See package sharedlog.
type Log interface {
	// Append returns nil once the changes are synced. After an error they may be in the log all the same.
	Append(context.Context, []shared.Change) error
	// AppendAt is Append in one piece, if the log still ends at the position. Otherwise it returns [shared.ErrOvertaken].
	AppendAt(ctx context.Context, changes []shared.Change, position uint64) error
	// Read passes on the changes after a position, some at a time, each time with the position that they lead to. It has one caller at a time.
	Read(ctx context.Context, after uint64, visit func(changes []shared.Change, position uint64) error) error
	// Applied returns a position up to which the journal has stored the changes, and SetApplied records a later one.
	Applied() uint64
	SetApplied(position uint64)
	// NotifyOthers has the other journals that can be reached catch up, and waits for them.
	NotifyOthers(context.Context)
}

// Writer puts changes into the log ahead of the journal's frames. Those of one frame share one write.
type Writer struct {
	log Log

	mu      sync.Mutex
	pending []shared.Change
}

// NewWriter returns a writer for one journal.
func NewWriter(log Log) *Writer { return &Writer{log: log} }

// Write has the transaction's frame wait until the change is in the log. It returns the change as it will be there.
func (w *Writer) Write(tx *db.Tx, c shared.Change) shared.Change {
	c.At = tx.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, c)
	tx.BeforeSync(w.flush)
	return c
}

// flush has one caller, the database's writer, which repeats it after an error.
func (w *Writer) flush(ctx context.Context) error {
	w.mu.Lock()
	changes := slices.Clone(w.pending)
	w.mu.Unlock()
	if len(changes) == 0 {
		return nil
	}
	if err := w.log.Append(ctx, changes); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = slices.Delete(w.pending, 0, len(changes))
	return nil
}
