package sharing

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// maxOvertaken is how often in a row other writers may come first before an edit gives up.
	maxOvertaken = 200
	// maxBackoff bounds the random wait that keeps two writers from meeting again.
	maxBackoff = 20 * time.Millisecond
)

// A Decision returns the documents to write, given all that are in force. It may be asked again, so it must have no other effect.
type Decision = func(*shared.Documents) ([]shared.Document, error)

// Editor changes documents through one journal.
type Editor struct {
	follower  *Follower
	documents *Documents
	editing   chan struct{} // holds a token during an edit, so that those of one journal do not overtake each other
}

// NewEditor returns the editor of the documents that a follower applies.
func NewEditor(f *Follower, d *Documents) *Editor {
	return &Editor{follower: f, documents: d, editing: make(chan struct{}, 1)}
}

// Edit writes what decide returns, all or nothing, and only if no other edit on any node has come between. It returns once
// that is in force here and the other journals have been told. After [db.ErrUnsure] the edit may
// yet take effect; after any other error, such as that of decide, it never does.
func (e *Editor) Edit(ctx context.Context, decide Decision) error {
	if e.documents.db.FormatInForce() < shared.DocumentsFrom {
		return shared.ErrOldFormat
	}
	written, err := e.write(ctx, decide)
	if !written {
		return err
	}
	return db.Wait(ctx, e.follower.Announce)
}

// EditWithoutWaiting is [Editor.Edit], but returns before the other journals have been told. So one that is away does not hold it up.
func (e *Editor) EditWithoutWaiting(ctx context.Context, decide Decision) error {
	if e.documents.db.FormatInForce() < shared.DocumentsFrom {
		return shared.ErrOldFormat
	}
	written, err := e.write(ctx, decide)
	if !written {
		return err
	}
	e.follower.Announce(func(error) {}) // a journal that is not told finds the change within a second
	if err := e.follower.CatchUp(ctx); err != nil {
		return fmt.Errorf("%w: %w", db.ErrUnsure, err)
	}
	return nil
}

func (e *Editor) write(ctx context.Context, decide Decision) (written bool, err error) {
	select {
	case e.editing <- struct{}{}:
		defer func() { <-e.editing }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	var (
		decidedOn *shared.Documents
		edit      []shared.Document
	)
	for range maxOvertaken {
		position, err := e.follower.catchUp(ctx)
		if err != nil {
			return false, fmt.Errorf("%w: %s", db.ErrUnwritable, err.Error())
		}
		// If only opt-outs have come between, the decision stands.
		if documents := e.documents.InForce(); documents != decidedOn {
			decidedOn = documents
			edit, err = decide(documents)
		}
		if err != nil || len(edit) == 0 {
			return false, err
		}
		switch err := e.follower.options.Log.AppendAt(ctx, changesOf(edit), position); {
		case err == nil:
			return true, nil
		case errors.Is(err, shared.ErrTooLarge):
			return false, err
		case !errors.Is(err, shared.ErrOvertaken):
			return false, fmt.Errorf("%w: %w", db.ErrUnsure, err)
		}
		sleep.For(ctx, rand.N(maxBackoff))
	}
	return false, fmt.Errorf("%w: %w", db.ErrUnwritable, shared.ErrOvertaken)
}

func changesOf(edit []shared.Document) []shared.Change {
	changes := make([]shared.Change, len(edit))
	for i := range edit {
		changes[i].Document = &edit[i]
	}
	return changes
}
