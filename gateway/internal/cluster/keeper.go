package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// A keeper looks after this node's copy of one journal's store. It follows the journal, and hosts it when it is told to.
type keeper struct {
	term    *term
	number  uint16
	log     *slog.Logger
	stop    context.CancelFunc
	orders  chan struct{} // they have changed
	lacking bool          // the store cannot be brought up to date from the journal

	mu           sync.Mutex
	now          standing
	host, wanted bool
	ended        bool
}

func (t *term) keep(number uint16) *keeper {
	ctx, stop := context.WithCancel(t.ctx)
	k := &keeper{term: t, number: number, log: t.Log.With("journal", number), stop: stop, orders: make(chan struct{}, 1), wanted: true}
	t.workers.Go(func() {
		for last := ""; ctx.Err() == nil; {
			copied := k.lacking
			err := k.open(ctx)
			k.note(func(s *standing) { s.hosting = false })
			if _, fatal := errors.AsType[*fatalError](err); fatal {
				t.end(err)
			} else if err != nil && ctx.Err() == nil {
				if err.Error() != last {
					k.log.Warn("a journal cannot be used at present", "reason", err)
				}
				if last = err.Error(); copied && k.lacking {
					sleep.For(ctx, patience) // a fresh copy did not help, as when its host is of a later version
				}
				sleep.For(ctx, beatEvery/2)
			}
		}
		k.finish()
	})
	return k
}

// order says whether the copy is still wanted, and whether to host the journal.
func (k *keeper) order(wanted, host bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.wanted = k.wanted && wanted; !k.wanted {
		k.stop()
	}
	if k.host != host {
		k.host = host
		k.term.hurry()
		select {
		case k.orders <- struct{}{}:
		default:
		}
	}
}

// mayHost notes, in the same step as it says yes, that the chart must wait for this keeper to let go.
func (k *keeper) mayHost() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.now.hosting = k.now.hosting || k.host
	return k.host
}

func (k *keeper) finish() {
	k.mu.Lock()
	wanted := k.wanted
	k.mu.Unlock()
	if !wanted {
		if err := k.term.discard(k.number); err != nil {
			k.log.Warn("a copy that is no longer needed could not be removed", "error", err)
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.ended = true
}

func (k *keeper) gone() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.ended
}

func (k *keeper) standing() standing {
	k.mu.Lock()
	defer k.mu.Unlock()
	s := k.now
	if !k.wanted {
		s = standing{}
	}
	s.hosting = k.now.hosting || k.host // it may begin at any moment
	return s
}

// note changes the keeper's standing, and tells the chart at once of what another node may be waiting for.
func (k *keeper) note(change func(*standing)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	was := k.now
	change(&k.now)
	if was.hosting != k.now.hosting || was.Current != k.now.Current || was.settled != k.now.settled || (was.Mark == 0) != (k.now.Mark == 0) {
		k.term.hurry()
	}
}

func (k *keeper) entry() *entry { return k.term.latest.Load().Journals[k.number] }
