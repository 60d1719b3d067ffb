package search

import (
	"context"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/index"
)

// One request holds at most so many messages, and so much of their logs, which grow about fivefold as JSON.
const (
	bulkMessages = 1000
	bulkBytes    = 2 << 20
)

// export returns once each message has been taken or rejected for good.
func (x *Exporter) export(ctx context.Context, ids []timeline.ID) error {
	slices.Sort(ids)
	// A write to a day that has expired would bring its index back.
	oldest := timeline.FirstID(timeline.At(time.Now().Add(-x.config.Retention.Duration)))
	ids = slices.DeleteFunc(slices.Compact(ids), func(id timeline.ID) bool { return id < oldest })
	for len(ids) > 0 && ctx.Err() == nil {
		x.writing <- struct{}{}
		bulk, rest, err := x.describe(ids)
		if err == nil {
			x.put(ctx, bulk)
		}
		if <-x.writing; err != nil {
			return err
		}
		ids = rest
	}
	return ctx.Err()
}

// describe returns the documents for one request, and the ids that are left for the next.
func (x *Exporter) describe(ids []timeline.ID) (bulk []index.Message, rest []timeline.ID, err error) {
	for size := 0; len(ids) > 0 && len(bulk) < bulkMessages && size < bulkBytes; ids = ids[1:] {
		log, err := x.store.Log(ids[0])
		if err != nil {
			return nil, nil, err
		} else if log == nil {
			continue // erased, or removed to make room
		}
		m := &timeline.Message{ID: ids[0]}
		shown, err := index.Fold(m, log, pdu.Decode)
		if err != nil {
			return nil, nil, err
		}
		if m.DropText {
			shown.DropText() // its files would keep a text long after the document had lost it
		}
		if m.Direction.IsTraffic() {
			bulk, size = append(bulk, shown), size+len(log)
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
		bulk = outcome.Retry
		return outcome.Cause
	})
}
