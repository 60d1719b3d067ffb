package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// Opt-outs and holds concern every journal. They go through one stream, which
// gives them an order, and from which a journal that was away or is new catches up.

const (
	decreesInMessage = 1000
	// spreadFor outlasts an election.
	spreadFor = 15 * time.Second
)

// An outbox holds the decrees that are yet to be published. Whoever made one is not answered until it is.
type outbox struct {
	mu      sync.Mutex
	decrees []engine.Decree
	waiting []func(error)
	closed  bool
	filled  chan struct{}
}

// Spread implements [engine.Peers].
func (h *hosting) Spread(decrees []engine.Decree, done func(error)) {
	o := &h.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		go done(nodes.ErrAway)
		return
	}
	o.decrees, o.waiting = append(o.decrees, decrees...), append(o.waiting, done)
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

func (h *hosting) spread() {
	for o, last := &h.outbox, false; !last; {
		select {
		case <-o.filled:
		case <-h.ctx.Done():
			last = true
		}
		o.mu.Lock()
		decrees, waiting := o.decrees, o.waiting
		o.decrees, o.waiting, o.closed = nil, nil, last
		o.mu.Unlock()
		err := h.publish(decrees)
		if err == nil && len(decrees) > 0 {
			h.proclaim()
		}
		for _, done := range waiting {
			done(err)
		}
	}
}

func (h *hosting) publish(decrees []engine.Decree) error {
	for some := range slices.Chunk(decrees, decreesInMessage) {
		text, _ := json.Marshal(some) // none of its types can fail
		for began := time.Now(); ; {
			ctx, cancel := context.WithTimeout(h.ctx, askTimeout)
			_, err := h.term.talk.Publish(ctx, h.term.subject("decrees"), text)
			if cancel(); err == nil {
				break
			} else if time.Since(began) > spreadFor || !sleep.For(h.ctx, beatEvery/5) {
				return err
			}
		}
	}
	return nil
}

// proclaim has the other journals that can be reached catch up at once, so that a caller finds its decree in force on every node.
func (h *hosting) proclaim() {
	ctx, cancel := context.WithTimeout(h.ctx, askTimeout)
	defer cancel()
	var calls sync.WaitGroup
	for _, number := range h.term.latest.Load().numbers() {
		if number == h.number {
			continue
		}
		calls.Go(func() {
			request, _ := http.NewRequestWithContext(ctx, http.MethodGet, enactPath, nil) // the method and the path are valid
			if response, err := h.term.Ask(ctx, number, request); err == nil {
				_ = response.Body.Close()
			}
		})
	}
	calls.Wait()
}

// settle spreads what an appliance has brought into the cluster, and applies what the journal has missed.
func (h *hosting) settle() error {
	if j := h.entry(); j.Brought && !j.Settled {
		decrees, err := h.Decrees(h.ctx)
		if err == nil {
			err = h.publish(decrees)
		}
		if err != nil {
			return err
		}
		h.proclaim()
	}
	return h.enact(h.ctx)
}

// enact applies the decrees that have been published since it last did.
func (h *hosting) enact(ctx context.Context) error {
	select {
	case h.enacting <- struct{}{}:
		defer func() { <-h.enacting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ask, cancel := context.WithTimeout(ctx, askTimeout)
	stream, err := h.term.talk.Stream(ask, h.term.settings.Name+"_decrees")
	for cancel(); err == nil && h.decreed < stream.CachedInfo().State.LastSeq; {
		ask, cancel := context.WithTimeout(ctx, askTimeout)
		message, err := stream.GetMsg(ask, h.decreed+1)
		if cancel(); err != nil {
			return err
		}
		var decrees []engine.Decree
		if err := json.Unmarshal(message.Data, &decrees); err != nil {
			return fmt.Errorf("message %d of the decrees is damaged: %w", message.Sequence, err)
		}
		stored := make(chan error, 1)
		h.Engine().Enact(decrees, func(err error) { stored <- err })
		select {
		case err := <-stored:
			if err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
		h.decreed++
		h.note(func(s *standing) { s.decreed = h.decreed })
	}
	return err
}
