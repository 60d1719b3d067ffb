package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/cluster/relay"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/smpp"
)

const (
	// drainFor bounds the wait for answers before a journal is handed over.
	drainFor  = 3 * time.Second
	leadEvery = 10 * time.Second
)

// A hosting is a journal that this node writes. To its engine it is the rest of the cluster.
type hosting struct {
	*keeper
	Service
	store *store.Store

	ctx      context.Context // ends with the hosting
	requests sync.RWMutex    // held for reading by whatever reads the store for another node
	outbox   outbox
	enacting chan struct{} // holds a token
	decreed  uint64

	lines   sync.Mutex
	tethers map[string]*relay.Tether // by the run of their node
}

// hostJournal runs a book that leads, until the keeper is told otherwise or it is fenced.
func (k *keeper) hostJournal(ctx context.Context, b *db.Book, j *journal.Journal) (err error) {
	h := &hosting{keeper: k, store: b.Store, decreed: k.entry().Decreed, enacting: make(chan struct{}, 1), tethers: make(map[string]*relay.Tether)}
	h.outbox.filled = make(chan struct{}, 1)
	var stopChores context.CancelFunc
	h.ctx, stopChores = context.WithCancel(context.WithoutCancel(ctx))
	defer stopChores()
	if h.Service, err = k.term.Serve(b, k.term.table, h); err != nil {
		return &fatalError{err}
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	ended, end := context.WithCancel(context.Background())
	go func() { err = h.Run(running); end() }()
	var chores sync.WaitGroup
	chores.Go(h.spread)
	chores.Go(func() { h.work(j) })

	for hosts := true; hosts; {
		select {
		case <-k.orders:
			hosts = k.mayHost()
		case <-ctx.Done():
			hosts = false
		case <-ended.Done():
			hosts = false
		}
	}
	k.term.home.CompareAndSwap(h, nil)
	drain, cancel := context.WithTimeout(h.ctx, drainFor)
	if !k.term.Leased() || ended.Err() != nil {
		cancel()
	}
	h.Drain(drain)
	cancel()
	stopChores()
	chores.Wait()
	stop()
	<-ended.Done()
	h.requests.Lock() // for good
	k.log.Info("no longer hosting a journal")
	if err != nil && !errors.Is(err, journal.ErrFenced) && !errors.Is(err, journal.ErrUnwritten) {
		return &fatalError{fmt.Errorf("journal %d: %w", k.number, err)}
	}
	return err
}

// work opens the journal for business once it has the cluster's decrees, and then keeps it connected and trimmed.
func (h *hosting) work(j *journal.Journal) {
	t := h.term
	for h.settle() != nil {
		if !sleep.For(h.ctx, beatEvery/2) {
			return
		}
	}
	var chores sync.WaitGroup
	defer chores.Wait()
	t.enlist(h, true)
	defer t.enlist(h, false)
	h.log.Info("hosting a journal", "home", h.entry().Home)
	chores.Go(h.report)
	chores.Go(func() {
		for sleep.For(h.ctx, time.Second) {
			_ = h.enact(h.ctx) // it is tried again
		}
	})
	chores.Go(func() {
		for trimmed, led := uint64(0), (time.Time{}); sleep.For(h.ctx, time.Second); {
			ctx, cancel := context.WithTimeout(h.ctx, askTimeout)
			if needed := h.entry().needed(); needed > trimmed && j.Trim(ctx, needed) == nil {
				trimmed = needed
			}
			if time.Since(led) > leadEvery {
				led, _ = time.Now(), t.broker.Lead(ctx, t.spec(h.number).Stream) // it only saves a hop
			}
			cancel()
		}
	})
	for ok := true; ok; ok = sleep.For(h.ctx, beatEvery/10) {
		s := t.latest.Load()
		for node, m := range s.Nodes {
			h.tie(&chores, node, m.Run)
		}
		h.note(func(s *standing) { s.settled, s.exported = true, h.Exported().UTC().Truncate(time.Minute) })
		if s.home == h.number && slices.Contains(s.journals, h.number) && h.mayHost() && t.ctx.Err() == nil {
			t.home.Store(h)
		} else {
			t.home.CompareAndSwap(h, nil)
		}
	}
	t.home.CompareAndSwap(h, nil)
}

func (n *Node) enlist(h *hosting, hosted bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if delete(n.hosted, h.number); hosted {
		n.hosted[h.number] = h
	}
}

func (n *Node) hostings() []*hosting {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Collect(maps.Values(n.hosted))
}

// Knows implements [engine.Peers].
func (h *hosting) Knows(node string) bool {
	m := h.term.latest.Load().Nodes[node]
	return m != nil && !m.Retiring
}

// Seek implements [engine.Peers].
func (h *hosting) Seek(carrier string, pdu *smpp.DeliverSM, done func(engine.Claim)) {
	h.term.Board.Seek(h.number, carrier, pdu, done)
}
