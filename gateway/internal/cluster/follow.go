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

// retainedJournal is a journal that is not trimmed when its database says so, but once the cluster state shows that no copy needs the frames.
type retainedJournal struct {
	*journal.Journal
	owner *storeCopy
}

func (p retainedJournal) Trim(_ context.Context, before uint64) error {
	p.owner.updateStatus(func(s *copyStatus) { s.FirstNeeded = max(before, s.FirstNeeded) })
	return nil
}

// run gets the store, follows the journal, and hosts it until it is told otherwise.
func (sc *storeCopy) run(ctx context.Context) (err error) {
	sess := sc.session
	dir := sc.session.storeFolder(sc.number)
	_, missing := os.Stat(filepath.Join(dir, singleStore))
	if sc.needsFetch || missing != nil {
		sc.updateStatus(func(s *copyStatus) { s.known, s.copyState = true, copyState{} })
	}
	if sc.needsFetch || (missing != nil && sc.journalState().Imported) { // any other store began empty, and may still be made from the journal alone
		sc.needsFetch = false // if no copy is to be had, the old one gets another try
		if err := sc.fetch(ctx); err != nil {
			return fmt.Errorf("copying its store from another node: %w", err)
		}
	}
	ask, cancel := context.WithTimeout(ctx, natsTimeout)
	j, err := journal.Open(ask, sess.journalJS, sess.journalSpec(sc.number), sc.journalState().Begin)
	cancel()
	if err != nil {
		return err
	}
	s, err := sess.OpenStore(dir)
	if err != nil {
		return &fatalError{err}
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	b, err := db.Load(db.Options{
		Journal: retainedJournal{j, sc}, Store: s, Logger: sc.log, Number: sc.number, Timeout: writeTimeout, Leased: sess.Leased,
		Repair: func() error { sess.Folder.Release(); return sess.broker.RestartIfUnwritable() },
	})
	if err != nil {
		return &fatalError{err}
	}
	var scrubs errgroup.Group
	scrubs.SetLimit(1)
	following, stop := context.WithCancel(ctx)
	defer func() { stop(); _ = scrubs.Wait() }() // they log their own errors
	if err = sc.follow(following, b, j, &scrubs); err == nil {
		return sc.hostJournal(ctx, b, j)
	}
	sc.needsFetch = errors.Is(err, journal.ErrGap) || b.Failure() != nil
	return err
}

// follow returns nil once the database leads.
func (sc *storeCopy) follow(ctx context.Context, b *db.DB, j *journal.Journal, scrubs *errgroup.Group) error {
	f := &db.Follower{DB: b, Read: j.Read}
	scrubbed := time.Now()
	worked := time.Now()
	forgotten := time.Time{}
	for {
		began := time.Now()
		lead := sc.mayHost()
		var err error
		if lead {
			b.Format = sc.dueFormat()
			err = b.Lead(ctx)
		} else {
			sc.updateStatus(func(s *copyStatus) { s.hosting = false })
			err = f.Follow(ctx)
		}
		switch {
		case b.Failure() != nil:
			return b.Failure()
		case errors.Is(err, journal.ErrGap), err != nil && time.Since(worked) > takeoverWait:
			return err
		case err == nil:
			worked = time.Now()
			sc.updateStatus(func(s *copyStatus) {
				s.known = true
				s.streamExists = true
				s.Current = lead || time.Since(began) < currentWithin
			})
			if lead {
				return nil
			}
		}
		if exported := sc.journalState().Exported; exported.After(forgotten) {
			forgotten = exported
			err = b.Store.ForgetChanges(exported.Add(-exportSlack))
		}
		if err == nil && time.Since(scrubbed) > sc.session.scrubEvery() && sc.session.Folder.Room() == disk.Ample {
			scrubbed = time.Now()
			sc.scrub(ctx, f, scrubs)
		}
		select {
		case <-sc.reassigned:
		case <-time.After(followEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (sc *storeCopy) scrub(ctx context.Context, f *db.Follower, scrubs *errgroup.Group) {
	prepared := make(chan struct{})
	started := scrubs.TryGo(func() error {
		rewrite, err := f.Scrub(ctx)
		close(prepared)
		if err == nil {
			err = rewrite()
		}
		if err != nil && ctx.Err() == nil {
			sc.log.Warn("dropped and erased text stays in the files until the next try", "error", err)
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
