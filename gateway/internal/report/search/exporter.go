package search

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/elastic"
)

const (
	// atOnce is how many changes are taken together. A message that is among them twice is sent once, which helps to catch up.
	atOnce      = 20_000
	idlePoll    = 200 * time.Millisecond
	maxBackoff  = 5 * time.Second
	callTimeout = time.Minute
	expireEvery = time.Hour
	// slack covers the time from a message's acceptance to its first batch, and Elasticsearch's refresh.
	slack = db.Residence + 35*time.Second
)

// Exporter copies changed messages to Elasticsearch.
type Exporter struct {
	store  *store.Store
	index  *elastic.Index
	config *config.Elasticsearch
	log    *slog.Logger

	writing chan struct{} // held from reading messages until they are put, so that none comes back after its erasure

	blocks blocks

	healthy  atomic.Bool
	upTo     atomic.Int64 // Unix milliseconds: what was stored before then has been sent, or is held
	exported atomic.Uint64
	rejected atomic.Uint64
}

// ExportName identifies the index that a store's changes are collected for. When it changes, everything is sent again.
func ExportName(c *config.Elasticsearch) string {
	if c == nil {
		return ""
	}
	return c.Index + " " + strings.Join(slices.Sorted(slices.Values(c.Addresses)), " ")
}

// NewExporter makes no request.
func NewExporter(c *config.Elasticsearch, s *store.Store, log *slog.Logger) (*Exporter, error) {
	x, err := elastic.New(elastic.Config{
		Addresses: c.Addresses, Prefix: c.Index, Username: c.Username, Password: string(c.Password), APIKey: string(c.APIKey),
		CA: c.CA, CAFingerprint: c.CASum,
	})
	return &Exporter{store: s, index: x, config: c, log: log, blocks: blocks{log: log}, writing: make(chan struct{}, 1)}, err
}

// Healthy reports whether Elasticsearch answered the last time that it was asked.
func (x *Exporter) Healthy() bool { return x.healthy.Load() }

// Horizon returns the time before which every accepted message can be found in Elasticsearch.
func (x *Exporter) Horizon() time.Time {
	upTo := time.UnixMilli(x.upTo.Load())
	if held, since := x.blocks.held(); len(held) > 0 && since.Before(upTo) {
		upTo = since.Truncate(time.Millisecond)
	}
	return upTo.Add(-slack)
}

// Held returns what waits for indices that take no writes.
func (x *Exporter) Held() []Held {
	held, _ := x.blocks.held()
	return held
}

// lagging narrows q to each set of messages that Elasticsearch may lack, or whose latest state it may.
func (x *Exporter) lagging(q index.Query) []index.Query {
	between := func(since, until time.Time) index.Query {
		narrowed := q
		if since.After(q.Since) {
			narrowed.Since = since
		}
		if q.Until.IsZero() || (!until.IsZero() && until.Before(q.Until)) {
			narrowed.Until = until
		}
		return narrowed
	}
	queries := []index.Query{between(time.UnixMilli(x.upTo.Load()).Add(-slack), time.Time{})}
	for _, held := range x.Held() {
		queries = append(queries, between(held.low.Time().UTC(), held.high.Time().Add(time.Millisecond).UTC()))
	}
	for _, state := range [...]timeline.State{timeline.Scheduled, timeline.Queued} {
		if q.Carrier != "" && (q.State == 0 || q.State == state) { // a document does not say which carriers it waits for
			backlog := q
			backlog.State = state
			queries = append(queries, backlog)
		}
	}
	return queries
}

// Counts returns how many documents were written, and how many Elasticsearch will never take.
func (x *Exporter) Counts() (exported, rejected uint64) { return x.exported.Load(), x.rejected.Load() }

func (x *Exporter) failed(err error) {
	x.healthy.Store(false)
	x.log.Warn("Elasticsearch is failing; searches use the local store, and the index will catch up", "error", err)
}

// Run exports until ctx ends. It fails only if the store does.
func (x *Exporter) Run(ctx context.Context) error {
	defer func() { _ = x.index.Close() }()
	err := x.store.ExportAll(ctx, x.Name())
	var taken store.Changes
	var expired time.Time
	for err == nil && ctx.Err() == nil {
		if !x.Healthy() {
			x.persist(ctx, func(context.Context) error { return nil })
		}
		if time.Since(expired) > expireEvery {
			expired = time.Now()
			x.expire(ctx)
		}
		taken, err = x.exportAfter(ctx, taken)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// exportAfter sends the changes that follow those already taken, and returns where to go on from.
func (x *Exporter) exportAfter(ctx context.Context, taken store.Changes) (store.Changes, error) {
	upTo := time.Now()
	changes, err := x.store.ChangesAfter(taken, atOnce)
	if err != nil {
		return taken, err
	}
	if len(changes.IDs) > 0 {
		if err := x.export(ctx, changes); err != nil {
			return taken, err
		}
		taken = changes
		upTo = changes.UpTo
	}
	x.upTo.Store(max(x.upTo.Load(), upTo.UnixMilli())) // a retry of held changes goes back in the list
	if len(changes.IDs) >= atOnce {
		return taken, nil
	}
	if x.blocks.caughtUp(time.Now()) {
		return store.Changes{}, nil
	}
	sleep.For(ctx, idlePoll)
	return taken, nil
}

func (x *Exporter) expire(ctx context.Context) {
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := x.index.Expire(call, time.Now().Add(-x.config.Retention.Duration)); err != nil && ctx.Err() == nil {
		x.log.Warn("old Elasticsearch indices could not be deleted", "error", err)
	}
}

// persist repeats a call, with back-off, until it succeeds or ctx ends. After any
// failure the template is installed again, because the cluster may be a new one.
func (x *Exporter) persist(ctx context.Context, call func(context.Context) error) {
	for delay, reported := idlePoll, false; ctx.Err() == nil; delay = min(2*delay, maxBackoff) {
		try, cancel := context.WithTimeout(ctx, callTimeout)
		var err error
		if !x.Healthy() {
			err = x.index.Install(try)
		}
		if err == nil {
			err = call(try)
		}
		cancel()
		if err == nil {
			if !x.healthy.Swap(true) {
				x.log.Info("Elasticsearch is reachable")
			}
			return
		}
		if ctx.Err() == nil && !reported {
			reported = true
			x.failed(err)
		}
		sleep.For(ctx, delay)
	}
}
