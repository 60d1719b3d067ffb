package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

const (
	beatEvery = 500 * time.Millisecond
	// askTimeout bounds a request to NATS. One that is made during an election is never answered.
	askTimeout = 2 * time.Second
)

var errLapsed = errors.New("it could not renew its lease; it was paused or cut off, or the cluster has no quorum")

// A term is the time for which a node holds one lease.
type term struct {
	*Node
	shared
	binds Binds
	run   string

	ctx     context.Context // ends the keepers
	end     context.CancelCauseFunc
	workers sync.WaitGroup
	hiring  sync.Mutex // held while workers are added, and for good once the term ends

	joined   bool
	revision uint64
	keepers  map[uint16]*keeper
	removals removals
}

// serve returns why the term ended, once all that belonged to it has stopped. It returns nil when ctx ends.
func (t *term) serve(ctx context.Context) error {
	if err := t.prepare(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	t.run, t.keepers = rand.Text(), make(map[uint16]*keeper)
	t.ctx, t.end = context.WithCancelCause(ctx)
	defer t.end(nil)
	hangUp, err := t.listen()
	if err != nil {
		return err
	}
	defer hangUp()

	// The lease is renewed while the keepers drain, and it is the last thing to go.
	renewing, stopRenewing := context.WithCancel(context.WithoutCancel(ctx))
	var renewal sync.WaitGroup
	renewal.Go(func() { t.renew(renewing) })
	<-t.ctx.Done()
	t.hiring.Lock()
	t.workers.Wait()
	stopRenewing()
	renewal.Wait()
	t.binds.Hold(nil)
	t.binds.Wait()
	if t.Leased() {
		t.leave(context.WithoutCancel(ctx))
	}
	if t.until.Store(0); errors.Is(context.Cause(t.ctx), context.Cause(ctx)) {
		return nil
	}
	return context.Cause(t.ctx)
}

// renew beats until ctx ends, or the lease is lost.
func (t *term) renew(ctx context.Context) {
	lose := func(why error) {
		t.until.Store(0)
		t.home.Store(nil)
		t.end(why)
		t.binds.Hold(nil)
	}
	lapse := time.AfterFunc(t.settings.Lease.Duration, func() { lose(errLapsed) })
	defer lapse.Stop()
	for ctx.Err() == nil {
		began, wait := time.Now(), beatEvery
		c, err := t.beat(ctx, false)
		switch {
		case errors.Is(err, jetstream.ErrKeyExists): // another node wrote first
			wait = jitter(beatEvery / 20)
		case errors.Is(err, errEvicted):
			lose(err)
			return
		case errors.Is(err, ErrRetired):
			lose(&fatalError{t.retired(ctx)})
			return
		case isRefusal(err):
			lose(&fatalError{err})
			return
		case err != nil && !t.joined:
			t.setTrouble(err)
			lapse.Reset(t.settings.Lease.Duration)
		case err != nil:
			wait = beatEvery / 5
		case !lapse.Stop():
			return
		default:
			t.until.Store(int64(began.Sub(t.born) + t.settings.Lease.Duration))
			lapse.Reset(t.settings.Lease.Duration - time.Since(began))
			t.follow(c)
		}
		select {
		case <-t.nudge:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (t *term) beat(ctx context.Context, leaving bool) (*chart, error) {
	if err := t.broker.Mend(); err != nil {
		return nil, err
	} else if t.Folder.Room() == disk.None {
		return nil, errors.New("its disk is full") // so its lease lapses, and another node takes its work
	}
	return t.amend(ctx, t.bucket, &t.revision, func(c *chart) error { return c.steer(t.position(c, leaving)) })
}

// leave spares the others the wait for the lease.
func (t *term) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	for ctx.Err() == nil {
		if _, err := t.beat(ctx, true); !errors.Is(err, jetstream.ErrKeyExists) {
			return
		}
	}
}

// follow does what a chart that has just been written says.
func (t *term) follow(c *chart) {
	if !t.joined {
		if err := errors.Join(t.belong(c.ID), t.sweep(c)); err != nil {
			t.end(&fatalError{err})
			return
		}
		t.joined = true
		t.Log.Info("joined the cluster", "node", t.id, "journal", c.homeOf(t.id))
	}
	unused := func(number uint16) bool { return !c.Journals[number].Settled && !c.Journals[number].Brought }
	before := t.latest.Swap(&snapshot{c, slices.DeleteFunc(c.numbers(), unused), c.homeOf(t.id)})
	for node := range c.Nodes {
		if before.alive(node) && !c.alive(node) {
			t.Log.Warn("a node is down", "node", node)
		}
	}
	if !t.hiring.TryLock() {
		return
	}
	defer t.hiring.Unlock()
	t.binds.Hold(func(carrier string, number int) bool { return t.Leased() && c.holds(t.id, carrier, number) })
	maps.DeleteFunc(t.keepers, func(_ uint16, k *keeper) bool { return k.gone() })
	for number, j := range c.Journals {
		if t.keepers[number] == nil && j.Keepers[t.id] != nil {
			t.keepers[number] = t.keep(number)
		}
		if k := t.keepers[number]; k != nil {
			k.order(j.Keepers[t.id] != nil, j.Host == t.id && c.heir(number) == t.id)
		}
	}
	t.removeRetired(c)
}

// sweep removes the stores that the node was relieved of while it was away.
func (t *term) sweep(c *chart) error {
	folders, _ := os.ReadDir(filepath.Join(t.Folder.Path, storesFolder)) // a new node has none
	for _, folder := range folders {
		number, _ := strconv.ParseUint(folder.Name(), 10, 16)
		if j := c.Journals[uint16(number)]; j != nil && j.Keepers[t.id] == nil {
			if err := t.discard(uint16(number)); err != nil {
				return fmt.Errorf("removing a copy of a store: %w", err)
			}
		}
	}
	return nil
}
