package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// Opt-outs and pauses concern every journal. They go through one stream, which
// gives them an order, and from which a journal that was away or is new catches up.

const (
	changesInMessage = 1000
	// publishFor outlasts an election.
	publishFor = 15 * time.Second
)

// An outbox holds the shared changes that are yet to be published. Whoever made one is not answered until it is.
type outbox struct {
	mu      sync.Mutex
	changes []shared.Change
	waiting []func(error)
	closed  bool
	filled  chan struct{}
}

// Publish implements [engine.Peers].
func (h *hostedJournal) Publish(changes []shared.Change, done func(error)) {
	o := &h.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		go done(nodes.ErrAway)
		return
	}
	o.changes, o.waiting = append(o.changes, changes...), append(o.waiting, done)
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

func (h *hostedJournal) publishQueued() {
	for o, last := &h.outbox, false; !last; {
		select {
		case <-o.filled:
		case <-h.ctx.Done():
			last = true
		}
		o.mu.Lock()
		changes, waiting := o.changes, o.waiting
		o.changes, o.waiting, o.closed = nil, nil, last
		o.mu.Unlock()
		err := h.publish(changes)
		if err == nil && len(changes) > 0 {
			h.notifyPeers()
		}
		for _, done := range waiting {
			done(err)
		}
	}
}

func (h *hostedJournal) publish(changes []shared.Change) error {
	for some := range slices.Chunk(changes, changesInMessage) {
		text, _ := json.Marshal(some) // none of its types can fail
		for began := time.Now(); ; {
			ctx, cancel := context.WithTimeout(h.ctx, natsTimeout)
			_, err := h.session.peerJS.Publish(ctx, h.session.subject("decrees"), text)
			if cancel(); err == nil {
				break
			} else if time.Since(began) > publishFor || !sleep.For(h.ctx, renewEvery/5) {
				return err
			}
		}
	}
	return nil
}

// notifyPeers has the other journals that can be reached catch up at once, so that a caller finds its change in force on every node.
func (h *hostedJournal) notifyPeers() {
	ctx, cancel := context.WithTimeout(h.ctx, natsTimeout)
	defer cancel()
	var calls sync.WaitGroup
	for _, number := range h.session.latest.Load().journalNumbers() {
		if number == h.number {
			continue
		}
		calls.Go(func() {
			request, _ := http.NewRequestWithContext(ctx, http.MethodGet, applySharedPath, nil) // the method and the path are valid
			if response, err := h.session.Ask(ctx, number, request); err == nil {
				_ = response.Body.Close()
			}
		})
	}
	calls.Wait()
}

// catchUp publishes what an appliance has brought into the cluster, and applies what the journal has missed.
func (h *hostedJournal) catchUp() error {
	if j := h.journalState(); j.Imported && !j.Opened {
		changes, err := h.Engine().Shared.InForce(h.ctx)
		if err == nil {
			err = h.publish(changes)
		}
		if err != nil {
			return err
		}
		h.notifyPeers()
	}
	return h.applyShared(h.ctx)
}

// applyShared applies the shared changes that have been published since it last did.
func (h *hostedJournal) applyShared(ctx context.Context) error {
	select {
	case h.applying <- struct{}{}:
		defer func() { <-h.applying }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ask, cancel := context.WithTimeout(ctx, natsTimeout)
	stream, err := h.session.peerJS.Stream(ask, h.session.settings.Name+"_decrees")
	for cancel(); err == nil && h.sharedApplied < stream.CachedInfo().State.LastSeq; {
		ask, cancel := context.WithTimeout(ctx, natsTimeout)
		message, err := stream.GetMsg(ask, h.sharedApplied+1)
		if cancel(); err != nil {
			return err
		}
		var changes []shared.Change
		if err := json.Unmarshal(message.Data, &changes); err != nil {
			return fmt.Errorf("message %d of the shared log is damaged: %w", message.Sequence, err)
		}
		stored := make(chan error, 1)
		h.Engine().Shared.Apply(changes, func(err error) { stored <- err })
		select {
		case err := <-stored:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		h.sharedApplied++
		h.updateStatus(func(s *copyStatus) { s.sharedApplied = h.sharedApplied })
	}
	return err
}
