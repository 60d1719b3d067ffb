package engine

import (
	"context"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// Calls under way, to one endpoint and for one account.
	callsPerEndpoint = 32
	callsPerAccount  = 1024
	// An endpoint that is out of reach this many times in a row gets one call a second until it answers.
	deadAfter = 5
)

// Call is one notice to be told over HTTP.
type Call struct {
	Account *config.Account
	Message timeline.ID
	Log     []byte // the message's events
	Notice  int
}

// CallResult is how a call ended.
type CallResult struct {
	Taken       bool
	Unreachable bool   // the fault is the endpoint's as a whole, and not this call's
	Reason      string // for the timeline, so without the URL, which may hold a secret
	Reply       *request.Order
}

// calls are those under way.
type calls struct {
	make   func(context.Context, Call) CallResult
	ctx    context.Context
	cancel context.CancelFunc
	sync.WaitGroup
}

// An endpoint serves one lane of an account, so that a dead one holds up no other.
type endpoint struct {
	calls, misses int
	probeAt       time.Time
}

func (p *endpoint) ready(t *turn) bool {
	if p.misses < deadAfter {
		return p.calls < callsPerEndpoint
	}
	if t.clock.Before(p.probeAt) {
		t.wakeAt(p.probeAt)
	}
	return p.calls == 0 && !t.clock.Before(p.probeAt)
}

// call starts a lane's calls while its endpoint has room.
func (e *Engine) call(t *turn, lane *db.Lane, a *account) {
	p := a.endpoints[lane.Route]
	if p == nil {
		p = new(endpoint)
		a.endpoints[lane.Route] = p
	}
	for n := 0; n < batchOfChores && a.calls < callsPerAccount && p.ready(t); n++ {
		r := e.nextOwed(t, lane)
		if r == nil {
			return
		}
		if t.now >= r.Notices[r.Notified].At.Add(a.WebhookRetry.Duration) && (r.NoticeTries > 0 || p.misses >= deadAfter) {
			e.record(r, t.now, &timeline.Event{Kind: timeline.KindGivenUp, Reason: "the endpoint did not take it within webhook_retry"})
			e.book.Relist(r, timeline.Notify)
			continue
		}
		c := Call{a.Account, r.ID, r.Log(), r.Telling()}
		p.calls, a.calls = p.calls+1, a.calls+1
		e.beginNotice(r)
		written, position := make(chan struct{}), r.Notified
		e.book.Then(func() { close(written) }) // what is told must not be forgotten in a crash
		e.calls.Go(func() {
			select {
			case <-written:
				e.called(a, p, c.Message, position, e.calls.make(e.calls.ctx, c))
			case <-e.calls.ctx.Done():
			}
		})
	}
}

func (e *Engine) called(a *account, p *endpoint, id timeline.ID, position int, result CallResult) {
	clock := time.Now()
	e.book.Lock()
	defer e.book.Unlock()
	defer e.endNotice(id)
	p.calls, a.calls = p.calls-1, a.calls-1
	if p.misses, p.probeAt = p.misses+1, clock.Add(time.Second); !result.Unreachable {
		p.misses = 0
	}
	now, r := timeline.At(clock), e.book.Get(id)
	if r == nil || r.Notified != position {
		return
	}
	event := timeline.Event{Kind: timeline.KindNotified, Reason: result.Reason}
	if !result.Taken {
		event.Kind, event.Due = timeline.KindUnnotified, now.Add(backoff(time.Second, r.NoticeTries, time.Hour))
	} else if result.Reply != nil {
		event.Other = e.follow(a, result.Reply, nil, now)
	}
	e.record(r, now, &event)
	e.book.Relist(r, timeline.Notify)
}

// FinishCalls waits for the calls under way, and cuts them off when ctx ends. It follows [Engine.Drain].
func (e *Engine) FinishCalls(ctx context.Context) {
	defer context.AfterFunc(ctx, e.calls.cancel)()
	e.calls.Wait()
	e.calls.cancel()
}
