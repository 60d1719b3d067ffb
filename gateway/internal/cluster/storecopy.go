package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// A storeCopy looks after this node's copy of one journal's store. It follows the journal, and hosts it when it is told to.
type storeCopy struct {
	session    *session
	number     uint16
	log        *slog.Logger
	stop       context.CancelFunc
	reassigned chan struct{} // the assignment has changed
	needsFetch bool          // the store cannot be brought up to date from the journal

	mu       sync.Mutex
	current  copyStatus
	assigned assignment
	wanted   bool
	ended    bool
}

// An assignment is what the cluster state asks of a copy.
type assignment struct {
	host   bool
	format int
}

func (sess *session) startCopy(number uint16) *storeCopy {
	ctx, stop := context.WithCancel(sess.ctx)
	sc := &storeCopy{session: sess, number: number, log: sess.Log.With("journal", number), stop: stop, reassigned: make(chan struct{}, 1), wanted: true}
	sess.workers.Go(func() {
		for last := ""; ctx.Err() == nil; {
			copied := sc.needsFetch
			err := sc.run(ctx)
			sc.updateStatus(func(s *copyStatus) { s.hosting = false })
			if _, fatal := errors.AsType[*fatalError](err); fatal {
				sess.end(err)
			} else if err != nil && ctx.Err() == nil {
				if errors.Is(err, journal.ErrGap) && !copied { // as for a node that joins, or was long away
					sc.log.Info("this node's copy of a store is older than the journal, and is copied from another node")
				} else if err.Error() != last {
					sc.log.Warn("a journal cannot be used at present", "reason", err)
				}
				last = err.Error()
				if copied && sc.needsFetch {
					sleep.For(ctx, takeoverWait) // a fresh copy did not help, as when its host is of a later version
				}
				sleep.For(ctx, renewEvery/2)
			}
		}
		sc.finish()
	})
	return sc
}

// assign says whether the copy is still wanted, and what to do with it.
func (sc *storeCopy) assign(wanted bool, a assignment) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.wanted = sc.wanted && wanted
	if !sc.wanted {
		sc.stop()
	}
	if sc.assigned != a {
		sc.assigned = a
		sc.session.renewSoon()
		select {
		case sc.reassigned <- struct{}{}:
		default:
		}
	}
}

// mayHost records, in the same step as it says yes, that the cluster state must wait for this copy to let go.
func (sc *storeCopy) mayHost() bool {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.current.hosting = sc.current.hosting || sc.assigned.host
	return sc.assigned.host
}

// dueFormat returns the format that the journal should have while it is hosted here.
func (sc *storeCopy) dueFormat() int {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return max(sc.assigned.format, store.FirstFormat)
}

func (sc *storeCopy) finish() {
	sc.mu.Lock()
	wanted := sc.wanted
	sc.mu.Unlock()
	if !wanted {
		if err := sc.session.removeCopy(sc.number); err != nil {
			sc.log.Warn("a copy that is no longer needed could not be removed", "error", err)
		}
	}
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.ended = true
}

func (sc *storeCopy) hasEnded() bool {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return sc.ended
}

func (sc *storeCopy) status() copyStatus {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	s := sc.current
	if !sc.wanted {
		s = copyStatus{}
	}
	s.hosting = sc.current.hosting || sc.assigned.host // it may begin at any moment
	return s
}

// updateStatus changes the copy's status, and tells the cluster state at once of what another node may be waiting for.
func (sc *storeCopy) updateStatus(change func(*copyStatus)) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	was := sc.current
	change(&sc.current)
	if was.hosting != sc.current.hosting || was.Current != sc.current.Current || was.opened != sc.current.opened ||
		was.format != sc.current.format || (was.FirstNeeded == 0) != (sc.current.FirstNeeded == 0) {
		sc.session.renewSoon()
	}
}

func (sc *storeCopy) journalState() *journalState {
	return sc.session.latest.Load().Journals[sc.number]
}
