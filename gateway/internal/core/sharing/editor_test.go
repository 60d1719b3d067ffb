package sharing_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/core/sharing"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const counters = shared.Collection[int]("counters")

// A node is a journal that applies only the documents of a log.
type node struct {
	*dbtest.DB
	documents *sharing.Documents
	editor    *sharing.Editor
}

func newNode(t *testing.T, log *memoryLog, format int) *node {
	t.Helper()
	n := &node{DB: dbtest.NewInFormat(t, format)}
	n.documents = n.load()
	f := sharing.NewFollower(sharing.Options{
		Log: log, Wake: func() {}, Logger: slog.New(slog.DiscardHandler),
		CaughtUp: func(position uint64) { n.documents.Publish(position, func(*shared.Documents) {}) },
		Apply: func(_ context.Context, changes []shared.Change) error {
			n.Do(func(tx *db.Tx) {
				for _, c := range changes {
					n.documents.Apply(tx, *c.Document)
				}
			})
			return nil
		},
	})
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { f.Run(t.Context()) })
	n.editor = sharing.NewEditor(f, n.documents)
	return n
}

func (n *node) load() *sharing.Documents {
	documents, err := sharing.LoadDocuments(n.T.Context(), n.DB.DB)
	rig.Must(n.T, err)
	return documents
}

func increment(name string) sharing.Decision {
	return func(d *shared.Documents) ([]shared.Document, error) {
		count, err := counters.Get(d, name)
		if err != nil {
			return nil, err
		}
		if count == nil {
			count = new(0)
		}
		change, err := counters.Put(name, *count+1)
		return []shared.Document{change}, err
	}
}

func TestEditsThroughSeveralNodesLoseNoUpdate(t *testing.T) {
	log := new(memoryLog)
	nodes := []*node{newNode(t, log, 2), newNode(t, log, 2), newNode(t, log, 2)}
	var editors sync.WaitGroup
	for i := range 60 {
		editors.Go(func() {
			if err := nodes[i%len(nodes)].editor.Edit(t.Context(), increment("a")); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	rig.Must(t, nodes[0].editor.Edit(t.Context(), increment("a")))
	rig.Equal(t, "the count", string(counters.Body(nodes[0].documents.InForce(), "a")), "61")
}

func TestOnlyTheLastVersionOfADocumentIsLoaded(t *testing.T) {
	n := newNode(t, new(memoryLog), 2)
	remove := func(*shared.Documents) ([]shared.Document, error) {
		return []shared.Document{counters.Remove("gone")}, nil
	}
	for i, decide := range []sharing.Decision{increment("a/b"), increment("gone"), increment("a/b"), increment("a/b"), remove} {
		rig.Must(t, n.editor.Edit(t.Context(), decide))
		if i == 2 {
			n.Evict()
		}
	}
	for range 2 { // from memory, and then from the store
		loaded := n.load().InForce()
		rig.Equal(t, "the names", slices.Collect(counters.Names(loaded)), []string{"a/b"})
		rig.Equal(t, "the count", string(counters.Body(loaded, "a/b")), "3")
		n.Evict()
	}
}

func TestRefusedEditWritesNothing(t *testing.T) {
	log, refused := new(memoryLog), errors.New("refused")
	rig.Equal(t, "the answer in format 1", newNode(t, log, 1).editor.Edit(t.Context(), increment("a")), shared.ErrOldFormat)
	err := newNode(t, log, 2).editor.Edit(t.Context(), func(d *shared.Documents) ([]shared.Document, error) {
		changes, err := increment("a")(d)
		return changes, errors.Join(err, refused)
	})
	rig.Equal(t, "whether the decision's error is returned", errors.Is(err, refused), true)
	log.with(func() { rig.Equal(t, "the changes in the log", len(log.changes), 0) })
}
