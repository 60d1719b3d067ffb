package httpout

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// A bind is a supplier's link at the node that holds it. HTTP has no login, so it is up
// from the start, and down only from a request that got no connection until one can be made again.
type bind struct {
	*pool.Tracker
	supplier *supplier
	number   int
}

// KeepUp implements [pool.Bind].
func (b *bind) KeepUp(ctx context.Context) {
	s := b.supplier
	for failures := 0; ; {
		began := time.Now()
		err := b.hold(ctx)
		if time.Since(began) >= pool.StableAfter {
			failures = 0
		}
		for ; err != nil && ctx.Err() == nil; failures++ {
			s.capture.NoteReach(err)
			if b.Note(s.host, err) {
				s.log.Warn("carrier not reached", "address", s.host, "reason", err)
			}
			if sleep.For(ctx, pool.RebindDelay(s.RebindDelay.Duration, failures)) {
				err = s.reach(ctx)
			}
		}
		if ctx.Err() != nil {
			s.capture.NoteReach(nil) // this node no longer knows
			return
		}
	}
}

// hold offers the link until ctx ends or the supplier cannot be reached. It returns why, once no request is under way.
func (b *bind) hold(ctx context.Context) error {
	s := b.supplier
	offered, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	requests, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(pool.DrainFor, cutOff) })()

	sender := &sender{supplier: s, ctx: requests, withdraw: withdraw}
	b.Note(s.host, nil)
	s.capture.NoteReach(nil)
	s.log.Info("carrier ready", "address", s.host)
	detach := s.edge.core.AttachSupplier(s.name, b.number, s.kind.abilities(), sender)
	<-offered.Done()
	detach()
	if !s.edge.leased() {
		cutOff() // another node is about to take this link
	}
	sender.close()
	return context.Cause(offered)
}

// A sender makes a link's requests for as long as it is offered. The core keeps them within the window.
type sender struct {
	supplier *supplier
	ctx      context.Context
	withdraw context.CancelCauseFunc

	mu       sync.Mutex
	closed   bool
	requests sync.WaitGroup
}

func (*sender) Location() link.Location { return link.Location{} }

func (s *sender) Submit(m *Message, _ int, done func(link.Result)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		go done(link.Result{Outcome: link.NotSent, LinkLost: true, Reason: "the link closed before the request left"})
		return
	}
	s.requests.Go(func() {
		result := s.supplier.send(s.ctx, m)
		if result.LinkLost {
			s.withdraw(errors.New(result.Reason))
		}
		done(result)
	})
}

func (s *sender) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.requests.Wait()
}
