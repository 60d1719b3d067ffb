package engine

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Audit records that an operator asks for something. It goes into the journal
// ahead of whatever is then done, so no action is on the disk without it. The
// function that it returns adds how the request was answered, unless it could not be recorded.
func (e *Engine) Audit(operator, action string) (answered func(status int), err error) {
	var id timeline.ID
	err = e.db.Update(func(tx *db.Tx) error {
		r := tx.New()
		id = r.ID
		tx.Record(r, timeline.Event{Kind: timeline.KindAudited, Envelope: new(timeline.Envelope), Name: operator, Reason: action})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return func(status int) {
		e.db.Do(func(tx *db.Tx) {
			if r := tx.Message(id); r != nil {
				tx.Record(r, timeline.Event{Kind: timeline.KindAudited, Status: uint32(status)})
			}
		})
	}, nil
}

// Probe sends a record through the journal and the queue, ahead of every message, and returns once its end is on the disk.
func (e *Engine) Probe(ctx context.Context) (took time.Duration, err error) {
	began := e.db.Clock()
	var id timeline.ID
	err = e.db.Commit(ctx, func(tx *db.Tx) error {
		r := tx.New()
		id = r.ID
		tx.Record(r, timeline.Event{Kind: timeline.KindProbed, Envelope: new(timeline.Envelope)})
		return nil
	})
	if err == nil && !e.Messages.Await(ctx, []timeline.ID{id}, func(m *timeline.Message) bool { return m.State.Final() }) {
		err = db.ErrUnsure
	}
	return e.db.Clock().Sub(began), err
}

func passProbes(tx *db.Tx, q *db.Queue) {
	for r := q.Peek(tx.Now()); r != nil; r = q.Peek(tx.Now()) {
		tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Closed})
	}
}
