//go:build integration

package faults

import (
	"sync"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// answerAfter keeps parts in flight, so that a fault always leaves some in doubt.
	answerAfter = 20 * time.Millisecond
	// The carrier may learn of a new bind before it reads the end of the one that it replaces,
	// so one too many counts only once it is seen this many times in a row.
	sightings, lookEvery = 20, 50 * time.Millisecond
)

// A watch is the carrier's view of fencing.
type watch struct {
	t       *testing.T
	carrier *rig.Carrier

	mu     sync.Mutex
	frozen map[*smpp.Session]bool   // binds whose node cannot close them
	stale  map[*smpp.Session]string // binds whose node has been replaced, and that node
}

func newWatch(t *testing.T, carrier *rig.Carrier, accept func(*rig.Submit)) *watch {
	w := &watch{t: t, carrier: carrier, stale: make(map[*smpp.Session]string)}
	carrier.Handle(func(s *rig.Submit) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if node, stale := w.stale[s.Session]; stale && t.Context().Err() == nil {
			t.Errorf("fencing failed: node %s sent a submit_sm on a bind that it held under a lapsed lease", node)
			delete(w.stale, s.Session) // once is enough
		}
		time.AfterFunc(answerAfter, func() { accept(s) })
	})
	var counting sync.WaitGroup
	counting.Go(w.count)
	t.Cleanup(counting.Wait)
	return w
}

func (w *watch) count() {
	for seen := 0; w.t.Context().Err() == nil; time.Sleep(lookEvery) {
		if live := w.live(); len(live) <= binds {
			seen = 0
		} else if seen++; seen == sightings {
			w.t.Errorf("fencing failed: the carrier allows %d binds, and has those of the nodes %v", binds, live)
		}
	}
}

func (w *watch) live() (nodes []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.carrier.Binds() {
		if !w.frozen[b.Session] {
			nodes = append(nodes, b.SystemType)
		}
	}
	return nodes
}

// heldBy returns a node's binds.
func (w *watch) heldBy(r *rig.Rig) map[*smpp.Session]bool {
	held := make(map[*smpp.Session]bool)
	for _, b := range w.carrier.Binds() {
		if b.SystemType == r.Node {
			held[b.Session] = true
		}
	}
	return held
}

func (w *watch) excuse(frozen map[*smpp.Session]bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.frozen = frozen
}

func (w *watch) forbid(r *rig.Rig, held map[*smpp.Session]bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for s := range held {
		w.stale[s] = r.Node
	}
}

// awaitClosed waits until the binds have ended, unless one has been misused by then.
func (w *watch) awaitClosed(held map[*smpp.Session]bool) {
	w.t.Helper()
	for s := range held {
		rig.Eventually(w.t, "a replaced node to close its bind", func() bool { return s.Context().Err() != nil || w.t.Failed() })
	}
	if w.t.Failed() {
		w.t.FailNow()
	}
}
