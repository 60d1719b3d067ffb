package cluster

import (
	"context"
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
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	renewEvery = 500 * time.Millisecond
	// natsTimeout bounds a request to NATS. One that is made during an election is never answered.
	natsTimeout = 2 * time.Second
	// formingWait is how long the first nodes of a new cluster wait for the rest. Those decide
	// the format, and a journal that was already open would have to close again to change it.
	formingWait = 15 * time.Second
)

var errLapsed = errors.New("it could not renew its lease; it was paused or cut off, or the cluster has no quorum")

// A session is the time for which a node holds one lease.
type session struct {
	*Node
	resources
	binds     Binds
	sessionID string

	ctx       context.Context // ends the store copies
	end       context.CancelCauseFunc
	workers   sync.WaitGroup
	workersMu sync.Mutex // held while workers are added, and for good once the session ends

	joined   bool
	joinedAt time.Time
	revision uint64
	copies   map[uint16]*storeCopy
	removals removals
}

// run returns why the session ended, once all that belonged to it has stopped. It returns nil when ctx ends.
func (sess *session) run(ctx context.Context) error {
	if err := sess.openResources(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	sess.sessionID = newSessionID()
	sess.copies = make(map[uint16]*storeCopy)
	sess.ctx, sess.end = context.WithCancelCause(ctx)
	defer sess.end(nil)
	stopListening, err := sess.listen()
	if err != nil {
		return err
	}
	defer stopListening()

	// The lease is renewed while the store copies drain, and it is the last thing to go.
	renewing, stopRenewing := context.WithCancel(context.WithoutCancel(ctx))
	var renewal sync.WaitGroup
	renewal.Go(func() { sess.renew(renewing) })
	<-sess.ctx.Done()
	sess.workersMu.Lock()
	sess.workers.Wait()
	stopRenewing()
	renewal.Wait()
	sess.binds.Hold(nil)
	sess.binds.Wait()
	if sess.Leased() {
		sess.leave(context.WithoutCancel(ctx))
	}
	sess.leaseEnd.Store(0)
	if errors.Is(context.Cause(sess.ctx), context.Cause(ctx)) {
		return nil
	}
	return context.Cause(sess.ctx)
}

// renew renews the lease until ctx ends, or the lease is lost.
func (sess *session) renew(ctx context.Context) {
	lose := func(why error) {
		sess.leaseEnd.Store(0)
		sess.home.Store(nil)
		sess.end(why)
		sess.binds.Hold(nil)
	}
	lapse := time.AfterFunc(sess.settings.Lease.Duration, func() { lose(errLapsed) })
	defer lapse.Stop()
	for ctx.Err() == nil {
		began := time.Now()
		wait := renewEvery
		c, err := sess.renewOnce(ctx, false)
		switch {
		case errors.Is(err, jetstream.ErrKeyExists): // another node wrote first
			wait = jitter(renewEvery / 20)
		case errors.Is(err, errEvicted):
			lose(err)
			return
		case errors.Is(err, ErrRetired):
			lose(&fatalError{sess.recordRetired(ctx)})
			return
		case isRefusal(err):
			lose(&fatalError{err})
			return
		case err != nil && !sess.joined:
			sess.setTrouble(err)
			lapse.Reset(sess.settings.Lease.Duration)
		case err != nil:
			wait = renewEvery / 5
		case !lapse.Stop():
			return
		default:
			sess.leaseEnd.Store(int64(began.Sub(sess.started) + sess.settings.Lease.Duration))
			lapse.Reset(sess.settings.Lease.Duration - time.Since(began))
			sess.applyState(c)
		}
		select {
		case <-sess.renewNow:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (sess *session) renewOnce(ctx context.Context, leaving bool) (*clusterState, error) {
	if err := sess.broker.RestartIfUnwritable(); err != nil {
		return nil, err
	} else if sess.Folder.Room() == disk.None {
		return nil, errors.New("its disk is full") // so its lease lapses, and another node takes its work
	}
	return sess.updateState(ctx, sess.bucket, &sess.revision, func(c *clusterState) error { return c.assignRoles(sess.localStatus(c, leaving)) })
}

// leave spares the others the wait for the lease.
func (sess *session) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, natsTimeout)
	defer cancel()
	for ctx.Err() == nil {
		if _, err := sess.renewOnce(ctx, true); !errors.Is(err, jetstream.ErrKeyExists) {
			return
		}
	}
}

// applyState does what a cluster state that has just been written says.
func (sess *session) applyState(c *clusterState) {
	if !sess.joined {
		if err := errors.Join(sess.recordJoined(c.ID), sess.removeStaleCopies(c)); err != nil {
			sess.end(&fatalError{err})
			return
		}
		sess.joined = true
		sess.joinedAt = time.Now()
		sess.Log.Info("joined the cluster", "node", sess.id, "journal", c.homeOf(sess.id))
	}
	unused := func(number uint16) bool { return !c.Journals[number].Opened && !c.Journals[number].Imported }
	before := sess.latest.Swap(&snapshot{c, slices.DeleteFunc(c.journalNumbers(), unused), c.homeOf(sess.id)})
	for node := range c.Nodes {
		if before.alive(node) && !c.alive(node) {
			sess.Log.Warn("a node is down", "node", node)
		}
	}
	if c.Format > before.Format {
		sess.Log.Info("the data format in force", "format", c.Format)
		if err := store.RequireFormat(sess.Folder.Path, c.Format); err != nil {
			sess.Log.Warn("the data folder could not be marked with the cluster's format", "error", err)
		}
	}
	if !sess.workersMu.TryLock() {
		return
	}
	defer sess.workersMu.Unlock()
	sess.binds.Hold(func(carrier string, number int) bool { return sess.Leased() && c.holdsBind(sess.id, carrier, number) })
	maps.DeleteFunc(sess.copies, func(_ uint16, sc *storeCopy) bool { return sc.hasEnded() })
	forming := len(c.Nodes) < sess.leastNodes() && time.Since(sess.joinedAt) < formingWait
	for number, j := range c.Journals {
		if sess.copies[number] == nil && j.Copies[sess.id] != nil {
			sess.copies[number] = sess.startCopy(number)
		}
		if sc := sess.copies[number]; sc != nil {
			host := j.Host == sess.id && c.nextHost(number) == sess.id && (j.Opened || !forming)
			sc.assign(j.Copies[sess.id] != nil, assignment{host: host, format: c.dueFormat(number)})
		}
	}
	sess.removeRetired(c)
}

// removeStaleCopies removes the stores that the node was relieved of while it was away.
func (sess *session) removeStaleCopies(c *clusterState) error {
	folders, _ := os.ReadDir(filepath.Join(sess.Folder.Path, storesFolder)) // a new node has none
	for _, folder := range folders {
		number, _ := strconv.ParseUint(folder.Name(), 10, 16)
		if j := c.Journals[uint16(number)]; j != nil && j.Copies[sess.id] == nil {
			if err := sess.removeCopy(uint16(number)); err != nil {
				return fmt.Errorf("removing a copy of a store: %w", err)
			}
		}
	}
	return nil
}
