package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/book"
	"github.com/smsgw/smsgw/gateway/internal/disk"
	"github.com/smsgw/smsgw/gateway/internal/journal"
)

const (
	followEvery = 100 * time.Millisecond
	// A copy is current once a round of following is this short.
	currentWithin = 2 * time.Second
	// writeTimeout is short, so that submits are soon refused while a journal has no leader.
	writeTimeout = 3 * time.Second
	// exportSlack allows for the difference between two nodes' clocks.
	exportSlack = 5 * time.Minute
)

// A keeper looks after this node's copy of one journal's store. It follows the journal, and hosts it when it is told to.
type keeper struct {
	term    *term
	number  uint16
	log     *slog.Logger
	stop    context.CancelFunc
	orders  chan struct{} // they have changed
	lacking bool          // the journal no longer reaches back to the store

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
			err := k.open(ctx)
			k.note(func(s *standing) { s.hosting = false })
			if _, fatal := errors.AsType[*fatalError](err); fatal {
				t.end(err)
			} else if err != nil && ctx.Err() == nil {
				if err.Error() != last {
					k.log.Warn("a journal cannot be used at present", "reason", err)
				}
				last = err.Error()
				pause(ctx, beatEvery/2)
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
	if !k.wanted {
		return standing{hosting: k.now.hosting}
	}
	return k.now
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

// pinned is a journal that is not trimmed when its book says so, but once the chart shows that no copy needs the frames.
type pinned struct {
	*journal.Journal
	keeper *keeper
}

func (p pinned) Trim(_ context.Context, before uint64) error {
	p.keeper.note(func(s *standing) { s.Mark = max(before, s.Mark) })
	return nil
}

// open gets the store, follows the journal, and hosts it until it is told otherwise.
func (k *keeper) open(ctx context.Context) (err error) {
	t, dir := k.term, k.term.storeFolder(k.number)
	_, missing := os.Stat(filepath.Join(dir, singleStore))
	if k.lacking || missing != nil {
		k.note(func(s *standing) { s.known, s.kept = true, kept{} })
	}
	if k.lacking || (missing != nil && k.entry().Brought) { // any other store began empty, and may still be made from the journal alone
		if err := k.fetch(ctx); err != nil {
			return fmt.Errorf("copying its store from another node: %w", err)
		}
		k.lacking = false
	}
	ask, cancel := context.WithTimeout(ctx, askTimeout)
	j, err := journal.Open(ask, t.frames, t.spec(k.number), k.entry().Begin)
	if cancel(); err != nil {
		return err
	}
	s, err := t.OpenStore(dir)
	if err != nil {
		return &fatalError{err}
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	b, err := book.Load(book.Options{
		Journal: pinned{j, k}, Store: s, Logger: k.log, Number: k.number, Timeout: writeTimeout, Leased: t.Leased,
		Repair: func() error { t.Folder.Release(); return t.broker.Mend() },
	})
	if err != nil {
		return &fatalError{err}
	}
	if err = k.follow(ctx, b, j); err == nil {
		err = k.hostJournal(ctx, b, j)
	}
	if k.lacking = errors.Is(err, journal.ErrGap); ctx.Err() != nil && b.Failure() == nil {
		return nil
	}
	return err
}

// follow returns nil once the book leads.
func (k *keeper) follow(ctx context.Context, b *book.Book, j *journal.Journal) error {
	f := &book.Follower{Book: b, Read: j.Read}
	scrubbed, worked, forgotten := time.Now(), time.Now(), time.Time{}
	for {
		began, lead := time.Now(), k.mayHost()
		var err error
		if lead {
			err = b.Lead(ctx)
		} else {
			k.note(func(s *standing) { s.hosting = false })
			err = f.Follow(ctx)
		}
		switch {
		case b.Failure() != nil:
			return &fatalError{fmt.Errorf("journal %d: %w", k.number, b.Failure())}
		case errors.Is(err, journal.ErrGap), err != nil && time.Since(worked) > patience:
			return err
		case err == nil:
			worked = time.Now()
			k.note(func(s *standing) { s.known, s.begun, s.Current = true, true, lead || time.Since(began) < currentWithin })
			if lead {
				return nil
			}
		}
		if exported := k.entry().Exported; exported.After(forgotten) {
			forgotten, err = exported, b.Store.ForgetChanges(exported.Add(-exportSlack))
		}
		if err == nil && time.Since(scrubbed) > k.term.scrubEvery() && k.term.Folder.Room() == disk.Ample {
			if scrubbed, err = time.Now(), f.Scrub(ctx); err != nil && ctx.Err() == nil {
				k.log.Warn("dropped and erased text stays in the files until the next try", "error", err)
			}
		}
		select {
		case <-k.orders:
		case <-time.After(followEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (n *Node) scrubEvery() time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.config.Retention.ScrubEvery.Duration
}
