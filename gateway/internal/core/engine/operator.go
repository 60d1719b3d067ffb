package engine

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Audit records that an operator asks for something. It goes into the journal
// ahead of whatever is then done, so no action is on the disk without it. The
// record is completed with [Engine.AuditAnswer] or [Engine.AuditChange].
func (e *Engine) Audit(operator, action string) (id timeline.ID, err error) {
	err = e.db.Update(func(tx *db.Tx) error {
		r := tx.New()
		id = r.ID
		tx.Record(r, timeline.Event{Kind: timeline.KindAudited, Envelope: new(timeline.Envelope), Name: operator, Reason: action})
		return nil
	})
	return id, err
}

// AuditAnswer adds how the request was answered, unless the record has that already.
func (e *Engine) AuditAnswer(id timeline.ID, status int) {
	e.db.Do(func(tx *db.Tx) { completeAudit(tx, id, status, "") })
}

// AuditChange adds that and what the request has changed, and returns once it is on the disk.
func (e *Engine) AuditChange(ctx context.Context, id timeline.ID, status int, change string) error {
	return e.db.Commit(ctx, func(tx *db.Tx) error {
		completeAudit(tx, id, status, change)
		return nil
	})
}

func completeAudit(tx *db.Tx, id timeline.ID, status int, change string) {
	if r := tx.Message(id); r != nil && r.Events == 1 {
		tx.Record(r, timeline.Event{Kind: timeline.KindAudited, Status: uint32(status), Reason: change})
	}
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
