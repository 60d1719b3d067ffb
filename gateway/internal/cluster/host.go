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
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// drainFor bounds the wait for answers before a journal is handed over.
	drainFor  = 3 * time.Second
	leadEvery = 10 * time.Second
)

// A hostedJournal is a journal that this node writes. To its engine it is the rest of the cluster.
type hostedJournal struct {
	*storeCopy
	Service
	store  *store.Store
	format int

	ctx       context.Context // ends when the node stops hosting it
	requests  sync.RWMutex    // held for reading by whatever reads the store for another node
	sharedLog *journalSharedLog

	relaysMu sync.Mutex
	relays   map[string]*relay.Client // by the session of their node
}

// hostJournal runs a database that leads, until the copy is told otherwise, the format must rise, or it is fenced.
func (sc *storeCopy) hostJournal(ctx context.Context, b *db.DB, j *journal.Journal) (err error) {
	h := &hostedJournal{storeCopy: sc, store: b.Store, format: b.FormatInForce(), relays: make(map[string]*relay.Client)}
	h.sharedLog = newJournalSharedLog(h)
	var stopTasks context.CancelFunc
	h.ctx, stopTasks = context.WithCancel(context.WithoutCancel(ctx))
	defer stopTasks()
	if h.Service, err = sc.session.Serve(b, sc.session.table, h.sharedLog, h); err != nil {
		return &fatalError{err}
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	ended, end := context.WithCancel(context.Background())
	go func() { err = h.Run(running); end() }()
	var tasks sync.WaitGroup
	tasks.Go(func() { h.serve(j) })

	for hosts := true; hosts; {
		select {
		case <-sc.reassigned:
			hosts = sc.mayHost() && sc.dueFormat() <= h.format // a format is raised when the journal is opened again
		case <-ctx.Done():
			hosts = false
		case <-ended.Done():
			hosts = false
		}
	}
	sc.session.home.CompareAndSwap(h, nil)
	drain, cancel := context.WithTimeout(h.ctx, drainFor)
	if !sc.session.Leased() || ended.Err() != nil {
		cancel()
	}
	h.Drain(drain)
	cancel()
	stopTasks()
	tasks.Wait()
	stop()
	<-ended.Done()
	h.requests.Lock() // for good
	sc.log.Info("no longer hosting a journal")
	if err != nil && !errors.Is(err, journal.ErrFenced) && !errors.Is(err, journal.ErrUnwritten) {
		return &fatalError{fmt.Errorf("journal %d: %w", sc.number, err)}
	}
	return err
}

// serve opens the journal to traffic once it has the cluster's shared changes, and then keeps it connected and trimmed.
func (h *hostedJournal) serve(j *journal.Journal) {
	sess := h.session
	for h.Engine().Shared.CatchUp(h.ctx) != nil { // the engine logs why
		if !sleep.For(h.ctx, renewEvery/2) {
			return
		}
	}
	if h.sharedLog.imports {
		h.sharedLog.NotifyOthers(h.ctx)
	}
	var tasks sync.WaitGroup
	defer tasks.Wait()
	sess.setHosted(h, true)
	defer sess.setHosted(h, false)
	h.log.Info("hosting a journal", "home", h.journalState().Home)
	tasks.Go(h.sendReports)
	tasks.Go(h.compactSharedLog)
	tasks.Go(func() {
		for trimmed, led := uint64(0), (time.Time{}); sleep.For(h.ctx, time.Second); {
			ctx, cancel := context.WithTimeout(h.ctx, natsTimeout)
			if needed := h.journalState().firstNeededFrame(); needed > trimmed && j.Trim(ctx, needed) == nil {
				trimmed = needed
			}
			if time.Since(led) > leadEvery {
				led = time.Now()
				_ = sess.broker.Lead(ctx, sess.journalSpec(h.number).Stream) // it only saves a hop
			}
			cancel()
		}
	})
	for ok := true; ok; ok = sleep.For(h.ctx, renewEvery/10) {
		s := sess.latest.Load()
		for node, m := range s.Nodes {
			h.connectRelay(&tasks, node, m.Session)
		}
		h.updateStatus(func(s *copyStatus) {
			s.opened = true
			s.format = h.format
			s.exported = h.Exported().UTC().Truncate(time.Minute)
		})
		if s.home == h.number && slices.Contains(s.journals, h.number) && h.mayHost() && sess.ctx.Err() == nil {
			sess.home.Store(h)
		} else {
			sess.home.CompareAndSwap(h, nil)
		}
	}
	sess.home.CompareAndSwap(h, nil)
}

func (n *Node) setHosted(h *hostedJournal, hosted bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.hosted, h.number)
	if hosted {
		n.hosted[h.number] = h
	}
}

func (n *Node) hostedJournals() []*hostedJournal {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Collect(maps.Values(n.hosted))
}

// Knows implements [engine.Peers].
func (h *hostedJournal) Knows(node string) bool {
	m := h.session.latest.Load().Nodes[node]
	return m != nil && !m.Retiring
}

// Seek implements [engine.Peers].
func (h *hostedJournal) Seek(carrier string, raw link.Raw, done func(link.Claim)) {
	h.session.Relay.Seek(h.number, carrier, pdu.FromRaw(raw), done)
}
