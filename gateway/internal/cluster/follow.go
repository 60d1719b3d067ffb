package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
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
		k.lacking = false // if no copy is to be had, the old one gets another try
		if err := k.fetch(ctx); err != nil {
			return fmt.Errorf("copying its store from another node: %w", err)
		}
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
	b, err := db.Load(db.Options{
		Journal: pinned{j, k}, Store: s, Logger: k.log, Number: k.number, Timeout: writeTimeout, Leased: t.Leased,
		Repair: func() error { t.Folder.Release(); return t.broker.Mend() },
	})
	if err != nil {
		return &fatalError{err}
	}
	var scrubs errgroup.Group
	scrubs.SetLimit(1)
	following, stop := context.WithCancel(ctx)
	defer func() { stop(); _ = scrubs.Wait() }() // they log their own errors
	if err = k.follow(following, b, j, &scrubs); err == nil {
		return k.hostJournal(ctx, b, j)
	}
	k.lacking = errors.Is(err, journal.ErrGap) || b.Failure() != nil
	return err
}

// follow returns nil once the book leads.
func (k *keeper) follow(ctx context.Context, b *db.Book, j *journal.Journal, scrubs *errgroup.Group) error {
	f := &db.Follower{Book: b, Read: j.Read}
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
			return b.Failure()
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
			scrubbed = time.Now()
			k.scrub(ctx, f, scrubs)
		}
		select {
		case <-k.orders:
		case <-time.After(followEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (k *keeper) scrub(ctx context.Context, f *db.Follower, scrubs *errgroup.Group) {
	prepared := make(chan struct{})
	started := scrubs.TryGo(func() error {
		rewrite, err := f.Scrub(ctx)
		if close(prepared); err == nil {
			err = rewrite()
		}
		if err != nil && ctx.Err() == nil {
			k.log.Warn("dropped and erased text stays in the files until the next try", "error", err)
		}
		return nil
	})
	if started {
		<-prepared
	}
}

func (n *Node) scrubEvery() time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.config.Retention.ScrubEvery.Duration
}
