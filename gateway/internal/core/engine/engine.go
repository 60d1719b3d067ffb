// Package engine decides what happens to each message. The edges bring it
// submits, carriers' answers and receipts; it turns them into events in the book,
// and after each frame it sends what is due.
//
// Its failure policy: a duplicate is better than a loss. Nothing is answered or
// sent before the event behind it is on the disk. A part with no recorded answer
// is in doubt and is sent again. A receipt with no match is parked, never dropped.
//
// One lock, the book's, guards everything here. Exported methods take it.
package engine

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/gammazero/deque"
	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// Options configure [New].
type Options struct {
	Book  *db.Book
	Table *correlate.Table
	Room  func() disk.Room
	Log   *slog.Logger
	// Call tells a notice over HTTP.
	Call func(context.Context, Call) CallResult
	// Peers are the other journals of a cluster. It is nil for a single gateway.
	Peers Peers
}

// Engine is the gateway's core.
type Engine struct {
	book  *db.Book
	table *correlate.Table
	room  func() disk.Room
	log   *slog.Logger

	config   *config.Config
	routes   *route.Table
	accounts map[string]*account
	carriers map[string]*carrier
	holds    map[Subject]Hold

	notifying  map[timeline.ID]struct{} // messages with a notice on its way
	waiters    map[timeline.ID][]chan struct{}
	calls      calls
	unfiled    deque.Deque[unfiled] // parts that may be due for the correlation table
	arrivals   []*arrival           // receipts that are being looked up, bounded by what the binds may owe
	resolving  int                  // the first of those, which are in a batch
	flood      flood
	arrived    chan struct{}
	references references
	ready      contenders // reused by each turn
	pacing     []*account // those with answers held back
	draining   bool
	stats      Stats
	traffic    traffic.Series

	peers   Peers
	seeking map[timeline.ID]struct{} // parked receipts that the other journals are being asked about
	decrees []Decree                 // made here, and not yet spread
	shares  shares
}

// New returns an engine for a recovered book. Parts that were in flight when the last run ended are in doubt.
func New(o Options, c *config.Config) *Engine {
	e := &Engine{book: o.Book, table: o.Table, room: o.Room, log: o.Log, notifying: make(map[timeline.ID]struct{}), arrived: make(chan struct{}, 1)}
	e.waiters, e.calls.make = make(map[timeline.ID][]chan struct{}), o.Call
	e.calls.ctx, e.calls.cancel = context.WithCancel(context.Background())
	e.peers, e.seeking = o.Peers, make(map[timeline.ID]struct{})
	e.references.shuffle()
	e.Configure(c)
	e.book.Lock()
	defer e.book.Unlock()
	e.doubtFlights(timeline.At(time.Now()))
	return e
}

// Configure applies a configuration. Accounts and carriers that remain keep their state.
func (e *Engine) Configure(c *config.Config) {
	routes := route.New(c)
	e.book.Lock()
	defer e.book.Unlock()
	accounts, carriers := make(map[string]*account), make(map[string]*carrier)
	for i := range c.Accounts {
		accounts[c.Accounts[i].Name] = e.accounts[c.Accounts[i].Name].with(&c.Accounts[i])
	}
	for i := range c.Carriers {
		carriers[c.Carriers[i].Name] = e.carriers[c.Carriers[i].Name].with(&c.Carriers[i])
	}
	e.config, e.routes, e.accounts, e.carriers = c, routes, accounts, carriers
	e.loadHolds()
	e.book.Wake()
}

// Run works until ctx ends or the book fails.
func (e *Engine) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { defer e.abandonAnswers(); return e.book.Run(ctx, e.plan) })
	group.Go(func() error { e.fileParts(ctx); return nil })
	group.Go(func() error { e.resolve(ctx); return nil })
	group.Go(func() error { e.scrubRegularly(ctx); return nil })
	group.Go(func() error { e.purgeRegularly(ctx); return nil })
	return group.Wait()
}

// Drain makes the engine take and start nothing more, so that what is in flight can finish.
func (e *Engine) Drain() {
	e.book.Lock()
	defer e.book.Unlock()
	e.draining = true
}

// Idle reports whether no part and no notice awaits its answer.
func (e *Engine) Idle() bool {
	e.book.Lock()
	defer e.book.Unlock()
	for _, c := range e.carriers {
		if slices.ContainsFunc(c.links, func(l *Link) bool { return len(l.flights) > 0 }) {
			return false
		}
	}
	return len(e.notifying) == 0 && len(e.arrivals) == 0
}

// record adds an event to a message, and counts it.
func (e *Engine) record(r *db.Record, now timeline.Time, event *timeline.Event) {
	event.At = now
	wasFinal := r.State.Final()
	defer e.chart(r, event, traffic.Before(r.Message, event))
	e.stats.Events[e.book.Record(r, event)]++
	if len(e.waiters) > 0 {
		e.changed(r.ID)
	}
	if !wasFinal && r.State.Final() {
		e.stats.Finals[r.State]++
		e.tallyFailure(r, now)
	}
	e.dropText(r, now)
}

// backoff doubles from first with each try, up to limit.
func backoff(first time.Duration, tries int, limit time.Duration) time.Duration {
	return min(first<<min(tries, 20), limit)
}
