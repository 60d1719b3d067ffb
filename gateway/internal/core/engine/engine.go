// Package engine puts the parts of the core together for one journal. It gives each its
// turn before a frame is sealed, tells each of the events that concern it, and has the
// calls that the edges make. The rules themselves are in the other packages of core/.
//
// A message goes edge → admit → dispatch → edge, and its receipt edge → receipt → notify → edge.
// Nothing is answered or sent before the event behind it is on the disk.
//
// Every exported method runs its own transactions, so none may be called in one.
package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/escalate"
	"github.com/smsgw/smsgw/gateway/internal/core/guard"
	"github.com/smsgw/smsgw/gateway/internal/core/inbound"
	"github.com/smsgw/smsgw/gateway/internal/core/notify"
	"github.com/smsgw/smsgw/gateway/internal/core/optout"
	"github.com/smsgw/smsgw/gateway/internal/core/pace"
	"github.com/smsgw/smsgw/gateway/internal/core/poll"
	"github.com/smsgw/smsgw/gateway/internal/core/receipt"
	"github.com/smsgw/smsgw/gateway/internal/core/retain"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/core/sharing"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// Options configure [New].
type Options struct {
	DB        *db.DB
	Table     receipt.Table
	Room      func() disk.Room
	SharedLog sharing.Log
	// Documents are those that DB holds. DocumentsChanged is called, outside any transaction, after the first catch-up and after each change.
	// Whoever waits for the change waits for it too, so it must not catch up with the log or edit documents.
	Documents        *sharing.Documents
	DocumentsChanged func(*shared.Documents)
	// Peers are the other journals of a cluster. It is nil for a single gateway.
	Peers Peers

	// Call tells a notice over HTTP.
	Call func(context.Context, link.Call) link.CallResult
	// Poll asks a carrier for a status; see [poll.Poller].
	Poll func(link.Poll) (rest time.Duration)
	// ReadReceipt reads a parked receipt again.
	ReadReceipt func(*settings.Carrier, link.Raw) link.Delivery
	// RefusalStatus returns the SMPP status that a refusal's timeline shows.
	RefusalStatus func(refusal.Code) uint32
	// Observe is told of each event, in its transaction.
	Observe func(*timeline.Message, *timeline.Event, db.Change)
}

// Peers is the rest of a cluster. Except for those of credit, its methods are called in a transaction, so they neither block nor call done themselves.
type Peers interface {
	admit.Nodes
	receipt.Peers
	credit.Peers
}

// Engine is the core of one journal.
type Engine struct {
	Credit     *credit.Escrow
	Intake     *Intake
	Messages   *Messages
	Shared     *Shared
	Retention  *retain.Keeper
	Protection *Protection

	options  Options
	db       *db.DB
	settings *settings.Current
	routes   *route.Current
	draining atomic.Bool
	counts   eventCounts
	removed  removedAccounts

	gate       *admit.Gate
	pacer      *pace.Pacer
	carriers   *dispatch.Carriers
	dispatcher *dispatch.Dispatcher
	rematcher  *route.Rematcher
	receipts   *receipt.Matcher
	poller     *poll.Poller
	inbox      *inbound.Inbox
	optOuts    *optout.List
	answers    escalate.Answers
	deadlines  *escalate.Deadlines
	notifier   *notify.Notifier
}

// New returns an engine for a recovered database. Parts that were in flight when the last run ended are in doubt.
func New(o Options, s *settings.Snapshot) *Engine {
	d := o.DB
	e := &Engine{
		options: o, db: d, settings: settings.NewCurrent(new(settings.Snapshot)), routes: new(route.Current),
		pacer: new(pace.Pacer), carriers: new(dispatch.Carriers), optOuts: optout.New(),
	}
	e.Shared = &Shared{db: d, optOuts: e.optOuts, holds: &e.carriers.Holds, documents: o.Documents, writer: sharing.NewWriter(o.SharedLog)}
	e.Credit = credit.New(credit.Options{DB: d, Settings: e.settings, Shared: e.Shared, Peers: o.Peers})
	guards := guard.New(guard.Options{DB: d, Settings: e.settings, Routes: e.routes, Reports: o.Peers != nil})
	e.gate = admit.New(admit.Options{
		DB: d, Settings: e.settings, Routes: e.routes, OptOuts: e.optOuts, Nodes: o.Peers, Pacer: e.pacer, Closed: e.whyClosed, Status: o.RefusalStatus,
		Guards: guards, Credit: e.Credit,
	})
	e.dispatcher = dispatch.New(dispatch.Options{DB: d, Settings: e.settings, Routes: e.routes, Carriers: e.carriers, OptOuts: e.optOuts, Pacer: e.pacer})
	e.rematcher = route.NewRematcher(d, e.routes)
	e.Shared.follower = sharing.NewFollower(sharing.Options{
		Log: o.SharedLog, Apply: e.Shared.applyAll, Wake: d.Wake, Logger: d.Logger,
		CaughtUp: func(position uint64) { o.Documents.Publish(position, o.DocumentsChanged) },
	})
	e.Shared.editor = sharing.NewEditor(e.Shared.follower, o.Documents)
	e.inbox = &inbound.Inbox{Settings: e.settings, Questions: e.answers, OptOuts: e.optOuts, Share: e.Shared.changeWithMessage}
	e.receipts = receipt.New(receipt.Options{
		DB: d, Settings: e.settings, Table: o.Table, Flights: e.carriers, Failover: e.dispatcher.Outcomes, Inbox: e.inbox, Peers: o.Peers, Read: o.ReadReceipt,
	})
	e.poller = &poll.Poller{DB: d, Settings: e.settings, Ask: o.Poll}
	e.deadlines = &escalate.Deadlines{Settings: e.settings, Gate: e.gate, Log: d.Logger}
	e.notifier = notify.New(notify.Options{DB: d, Settings: e.settings, Gate: e.gate, Call: o.Call})
	e.Protection = &Protection{db: d, settings: e.settings, limits: e.gate.HandsetLimits, guards: guards}
	e.Intake = &Intake{gate: e.gate}
	e.Messages = &Messages{db: d, gate: e.gate, waiters: make(waiters)}
	e.Retention = &retain.Keeper{
		DB: d, Settings: e.settings, RoomToScrub: e.hasRoom, Erased: e.Messages.waiters.changed, MayFailOver: e.dispatcher.Outcomes.MayFailOver,
	}

	d.Listen(e.recorded)
	d.Do(func(tx *db.Tx) {
		e.removed = findRemoved(tx, s)
		for name := range e.removed {
			e.carriers.Holds.Load(tx, shared.Account(name))
		}
	})
	e.Configure(s)
	e.Protection.recall()
	e.dispatcher.Outcomes.Recover(d)
	return e
}

// Configure puts settings in force. Accounts and carriers that remain keep their state.
func (e *Engine) Configure(s *settings.Snapshot) {
	routes := route.New(s)
	added := addedSubjects(e.settings.Load(), s)
	p := e.db.Prefetch()
	for _, subject := range added {
		dispatch.FindHold(p, subject)
	}
	p.Do(func(tx *db.Tx) {
		old := e.settings.Swap(s)
		e.removed.update(old, s)
		e.Credit.Configure(tx, old, s)
		e.routes.Store(routes)
		e.carriers.Configure(tx, s)
		for _, subject := range added {
			e.carriers.Holds.Load(tx, subject)
		}
		tx.Wake()
	})
}

// addedSubjects returns the carriers and accounts that only the new settings have.
func addedSubjects(old, s *settings.Snapshot) (added []shared.Subject) {
	for _, c := range s.Carriers {
		if old.Carrier(c.Name) == nil {
			added = append(added, shared.Carrier(c.Name))
		}
	}
	for _, a := range s.Accounts {
		if old.Account(a.Name) == nil {
			added = append(added, shared.Account(a.Name))
		}
	}
	return added
}

// Settings returns those that are in force.
func (e *Engine) Settings() *settings.Snapshot { return e.settings.Load() }

// Run works until ctx ends or the database fails.
func (e *Engine) Run(ctx context.Context) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for _, run := range []func(context.Context){
		e.receipts.Resolve, e.receipts.FillBucket, e.rematcher.Run, e.loadOptOuts, e.Shared.follower.Run,
		e.Retention.PurgeRegularly, e.Retention.ScrubRegularly, e.Protection.tidyRegularly, e.Credit.Run,
	} {
		helpers.Go(func() { run(ctx) })
	}
	defer e.db.Do(e.pacer.ReleaseAll)
	return e.db.Run(ctx, e.tick)
}

func (e *Engine) loadOptOuts(ctx context.Context) {
	if err := e.optOuts.Load(ctx, e.db); err != nil && ctx.Err() == nil {
		e.db.Logger.Warn("each opt-out is looked up in the store, which is slower", "error", err)
	}
}

// Drain makes the engine take and start nothing more, so that what is in flight can finish.
func (e *Engine) Drain() {
	e.db.Do(func(*db.Tx) { e.draining.Store(true) })
	e.Protection.saveAll()
}

// Idle reports whether no part, notice or receipt is under way.
func (e *Engine) Idle() (idle bool) {
	e.db.Do(func(*db.Tx) { idle = e.carriers.Idle() && e.notifier.Idle() && e.receipts.Idle() })
	return idle
}

// FinishCalls waits for the HTTP calls under way, and cuts them off when ctx ends. It follows [Engine.Drain].
func (e *Engine) FinishCalls(ctx context.Context) { e.notifier.Calls.Finish(ctx) }

func (e *Engine) hasRoom() bool { return e.options.Room() == disk.Ample }

// whyClosed returns why no outbound message is taken at present, or nil.
func (e *Engine) whyClosed(writable bool) *refusal.Refusal {
	switch {
	case e.draining.Load():
		return refusal.New(refusal.Unavailable, "the gateway is stopping")
	case !writable && e.options.Peers != nil:
		return refusal.New(refusal.Unavailable, "the node cannot write its journal; the cluster may have no quorum")
	case !writable || !e.hasRoom():
		return refusal.New(refusal.Unavailable, "the gateway's disk is full or failing")
	}
	return nil
}
