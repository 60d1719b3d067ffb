package search

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/index"
)

// One request holds at most so many messages, and so much of their logs, which grow about fivefold as JSON.
const (
	bulkMessages = 1000
	bulkBytes    = 2 << 20
)

// export returns once each message has been taken, rejected for good, or held for a blocked index. Only the held stay in the store's list.
func (x *Exporter) export(ctx context.Context, changes store.Changes) error {
	// A write to a day that has expired would bring its index back.
	oldest := timeline.FirstID(timeline.At(time.Now().Add(-x.config.Retention.Duration)))
	ids := slices.Compact(slices.Sorted(slices.Values(changes.IDs)))
	ids = slices.DeleteFunc(ids, func(id timeline.ID) bool { return id < oldest })
	for len(ids) > 0 {
		var err error
		if ids, err = x.send(ctx, ids); err != nil {
			return err
		}
	}
	return x.store.Exported(changes, func(id timeline.ID, stored time.Time) bool {
		if id < oldest || !x.isBlocked(id) {
			return false
		}
		x.blocks.hold(x.index.NameFor(id), id, stored)
		return true
	})
}

func (x *Exporter) isBlocked(id timeline.ID) bool {
	return !x.blocks.isEmpty() && x.blocks.isBlocked(x.index.NameFor(id))
}

// send makes one request, and returns the ids that are left for the next.
func (x *Exporter) send(ctx context.Context, ids []timeline.ID) (rest []timeline.ID, err error) {
	x.writing <- struct{}{}
	defer func() { <-x.writing }()
	bulk, rest, err := x.describe(ids)
	if err != nil {
		return nil, err
	}
	x.put(ctx, bulk)
	return rest, ctx.Err()
}

// describe returns the documents for one request, and the ids that are left for the next.
func (x *Exporter) describe(ids []timeline.ID) (bulk []index.Message, rest []timeline.ID, err error) {
	for size := 0; len(ids) > 0 && len(bulk) < bulkMessages && size < bulkBytes; ids = ids[1:] {
		if x.isBlocked(ids[0]) {
			continue
		}
		log, err := x.store.Log(ids[0])
		if err != nil && !damage.Is(err) {
			return nil, nil, err
		} else if log == nil {
			continue // erased, removed to make room, or set aside until a repair exports everything again
		}
		m := &timeline.Message{ID: ids[0]}
		shown, err := index.Fold(m, log, content.Decode)
		if err != nil {
			return nil, nil, err
		}
		if m.DropText {
			shown.DropText() // its files would keep a text long after the document had lost it
		}
		if m.Direction.IsTraffic() {
			bulk = append(bulk, shown)
			size = size + len(log)
		}
	}
	return bulk, ids, nil
}

func (x *Exporter) put(ctx context.Context, bulk []index.Message) {
	x.persist(ctx, func(ctx context.Context) error {
		if len(bulk) == 0 {
			return nil
		}
		outcome := x.index.Put(ctx, bulk)
		if len(outcome.Rejected) > 0 {
			x.log.Error("Elasticsearch rejects documents; they stay searchable only locally", "count", len(outcome.Rejected), "first", outcome.Rejected[0])
		}
		x.rejected.Add(uint64(len(outcome.Rejected)))
		x.exported.Add(uint64(len(bulk) - len(outcome.Retry) - len(outcome.Rejected)))
		for name, cause := range outcome.Blocked {
			x.blocks.block(name, cause)
		}
		bulk = slices.DeleteFunc(outcome.Retry, func(m index.Message) bool {
			id, _, _ := timeline.ParseID(m.ID)
			return x.isBlocked(id)
		})
		if len(bulk) == 0 {
			return nil
		}
		return outcome.Cause
	})
}
