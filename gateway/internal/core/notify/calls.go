package notify

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// Calls under way, to one endpoint and for one account.
	callsPerEndpoint = 32
	callsPerAccount  = 1024
	// An endpoint that is out of reach this many times in a row gets one call in probeEvery until it answers.
	deadAfter  = 5
	probeEvery = time.Second
	// jitter is the share of a wait by which it may be longer, so that calls which failed together do not return together.
	jitter = 0.2
)

// Calls tells notices over HTTP.
type Calls struct {
	options   Options
	underWay  underWay
	accounts  map[string]int // how many calls each has under way
	endpoints map[timeline.Lane]*endpoint

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// An endpoint serves one queue of an account, so that a dead one holds up no other.
type endpoint struct {
	calls, misses int
	notBefore     time.Time // of its next call
	gone          bool      // its last answer said so
}

// A call is one that is under way.
type call struct {
	link.Call
	endpoint *endpoint
	message  db.Pin
	position int // among the message's notices
}

func newCalls(o Options, u underWay) *Calls {
	c := &Calls{options: o, underWay: u, accounts: make(map[string]int), endpoints: make(map[timeline.Lane]*endpoint)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

func (e *endpoint) dead() bool { return e.misses >= deadAfter }

func (e *endpoint) ready(t *db.Tick) bool {
	switch {
	case t.Clock().Before(e.notBefore):
		t.WakeAt(e.notBefore)
		return false
	case e.dead():
		return e.calls == 0
	default:
		return e.calls < callsPerEndpoint
	}
}

// answered notes what a call has shown of the endpoint. One that is overloaded and says when to come back gets no call until then.
func (e *endpoint) answered(result link.CallResult, clock time.Time) {
	e.calls--
	e.gone = result.Gone
	if !result.Unreachable {
		e.misses = 0
		return
	}
	e.misses++
	wait := min(result.RetryAfter, maxBackoff)
	if e.dead() {
		wait = max(wait, probeEvery)
	}
	if until := clock.Add(wait); until.After(e.notBefore) {
		e.notBefore = until
	}
}

// serve starts a queue's calls while its endpoint has room.
func (c *Calls) serve(t *db.Tick, q *db.Queue, a *settings.Account) {
	e := c.endpoints[q.Lane]
	if e == nil {
		e = new(endpoint)
		c.endpoints[q.Lane] = e
	}
	for n := 0; n < db.Chunk && c.accounts[a.Name] < callsPerAccount && e.ready(t); n++ {
		r := c.underWay.next(t.Tx, q)
		if r == nil {
			return
		}
		tooOld := t.Now() >= r.Notices[r.Notified].At.Add(a.WebhookRetry)
		if tooOld && (r.NoticeTries > 0 || e.dead()) {
			giveUp(t.Tx, r, "the endpoint did not take it within webhook_retry")
		} else {
			c.start(t.Tx, r, a, e)
		}
	}
}

func (c *Calls) start(tx *db.Tx, r *db.Record, a *settings.Account, e *endpoint) {
	started := call{
		Call:     link.Call{Account: a, Message: r.ID, Log: r.Log(), Notice: r.Telling()},
		endpoint: e, message: c.underWay.begin(tx, r), position: r.Notified,
	}
	e.calls++
	c.accounts[a.Name]++
	synced := make(chan struct{})
	tx.AfterSync(func() { close(synced) })
	c.running.Go(func() {
		select {
		case <-synced:
			result := c.options.Call(c.ctx, started.Call)
			release := func(*db.Tx) {}
			if len(result.Replies) > 0 {
				release = c.options.Gate.BeforeReplies(c.ctx, cmp.Or(c.options.Settings.Load().Account(a.Name), a), result.Replies)
			}
			c.options.DB.Do(func(tx *db.Tx) {
				release(tx)
				c.end(tx, started, result)
			})
		case <-c.ctx.Done():
		}
	})
}

func (c *Calls) end(tx *db.Tx, ended call, result link.CallResult) {
	defer c.underWay.end(tx, ended.message)
	c.accounts[ended.Account.Name]--
	if result.Gone && !ended.endpoint.gone {
		c.options.DB.Logger.Warn("a webhook answers 410 Gone, so its calls are given up; correct or remove its URL", "account", ended.Account.Name, "message", ended.Message)
	}
	ended.endpoint.answered(result, tx.Clock())
	switch r := tx.Pinned(ended.message); {
	case r == nil || r.Notified != ended.position:
	case result.Taken:
		event := timeline.Event{Kind: timeline.KindNotified, Reason: result.Reason}
		for _, reply := range result.Replies {
			a := cmp.Or(c.options.Settings.Load().Account(ended.Account.Name), ended.Account)
			event.Other = cmp.Or(event.Other, c.options.Gate.Reply(tx, a, reply))
		}
		tx.Record(r, event)
	case result.Gone:
		giveUp(tx, r, result.Reason)
	default:
		wait := max(backoff(r), min(result.RetryAfter, maxBackoff))
		wait += time.Duration(jitter * rand.Float64() * float64(wait))
		retryAfter(tx, r, wait, 0, result.Reason)
	}
}

// Finish waits for the calls under way, outside any transaction, and cuts them off when ctx ends. No more may be started.
func (c *Calls) Finish(ctx context.Context) {
	defer context.AfterFunc(ctx, c.cancel)()
	c.running.Wait()
	c.cancel()
}
