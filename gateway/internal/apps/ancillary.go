package apps

import (
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/engine"
	"github.com/smsgw/smsgw/gateway/internal/wire"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

// find returns the account's message with that id. A source that is given must be its sender (§4.8.1).
func (b *bind) find(messageID string, source smpp.Address) (m *timeline.Message, seq byte, ok bool) {
	id, seq, ok := timeline.ParseID(messageID)
	if !ok {
		return nil, 0, false
	}
	m, err := b.server.engine.Inspect(b.login.Name, id)
	ok = err == nil && m.Direction == timeline.Outbound && (source.Addr == "" || timeline.AddressKey(source.Addr) == m.From.Key())
	return m, seq, ok && (seq == 0 || (int(seq) <= len(m.Segments) && m.Segments[seq-1].Present))
}

func (b *bind) query(r *smpp.Request, q *smpp.QuerySM) {
	m, seq, ok := b.find(q.MessageID, q.Source)
	if !ok {
		r.Refuse(smpp.StatusInvalidMessageID)
		return
	}
	state, code := m.State, m.Error
	if seq > 0 {
		state, code = m.Segments[seq-1].Outcome, m.Segments[seq-1].Error
	}
	response := &smpp.QuerySMResp{MessageID: q.MessageID, MessageState: wire.MessageState(state)}
	if state.Final() && m.FinalAt != 0 {
		response.FinalDate = smpp.AbsoluteTime(m.FinalAt.UTC())
	}
	if n, err := strconv.ParseUint(code, 10, 8); err == nil {
		response.ErrorCode = byte(n)
	}
	r.Reply(response)
}

// cancel succeeds if it withdraws any of the messages that it names.
func (b *bind) cancel(r *smpp.Request, c *smpp.CancelSM) {
	ids, status := b.cancellable(c)
	if len(ids) == 0 {
		r.Refuse(status)
		return
	}
	var left atomic.Int64
	var cancelled atomic.Bool
	left.Store(int64(len(ids)))
	for _, id := range ids {
		b.server.engine.Cancel(b.login.Name, id, func(err error) {
			cancelled.CompareAndSwap(false, err == nil)
			if left.Add(-1) > 0 {
				return
			}
			if cancelled.Load() {
				err = nil
			}
			answer(r, err, smpp.StatusCancelFailed)
		})
	}
}

// cancellable returns the messages that a cancel_sm names: one by its id, all of
// a submit_multi, or those from a sender to a recipient (§4.9.1).
func (b *bind) cancellable(c *smpp.CancelSM) ([]timeline.ID, smpp.Status) {
	q := index.Query{Account: b.login.Name, From: c.Source.Addr, To: c.Dest.Addr, Limit: index.MaxLimit}
	if c.MessageID != "" {
		m, _, ok := b.find(c.MessageID, c.Source)
		if !ok {
			return nil, smpp.StatusInvalidMessageID
		}
		switch {
		case m.Group == m.ID:
			q.Group = m.Group
		case c.Dest.Addr != "" && timeline.AddressKey(c.Dest.Addr) != m.To.Key():
			return nil, smpp.StatusCancelFailed
		default:
			return []timeline.ID{m.ID}, smpp.StatusOK
		}
	} else if c.Dest.Addr == "" {
		return nil, smpp.StatusInvalidDest
	}
	var ids []timeline.ID
	for _, q.State = range []timeline.State{timeline.Queued, timeline.Scheduled} {
		for q.Cursor = 0; ; {
			page, err := b.server.local.Search(b.session.Context(), q)
			if err != nil {
				return nil, smpp.StatusSystemError
			}
			for _, found := range page.Messages {
				if m, _, ok := b.find(found.ID, c.Source); ok && (c.ServiceType == "" || c.ServiceType == m.ServiceType) {
					ids = append(ids, m.ID)
				}
			}
			if q.Cursor = page.Cursor; q.Cursor == 0 {
				break
			}
		}
	}
	return ids, smpp.StatusCancelFailed
}

func (b *bind) replace(r *smpp.Request, with *smpp.ReplaceSM) {
	m, _, ok := b.find(with.MessageID, with.Source)
	switch {
	case !ok:
		r.Refuse(smpp.StatusInvalidMessageID)
	case m.Group != 0: // it would change one recipient's message and not the others'
		r.Refuse(smpp.StatusReplaceFailed)
	default:
		zero := b.account.Load().Alphabet
		change := func(e *timeline.Envelope) *wire.Refusal { return wire.ReadReplace(e, with, zero, time.Now()) }
		b.server.engine.Replace(b.login.Name, m.ID, change, func(err error) { answer(r, err, smpp.StatusReplaceFailed) })
	}
}

func answer(r *smpp.Request, err error, failed smpp.Status) {
	owned, tooLate := errors.AsType[*engine.OwnerError](err)
	switch refusal, refused := errors.AsType[*wire.Refusal](err); {
	case err == nil:
		r.Reply(nil)
	case refused:
		r.Refuse(refusal.Status)
	case tooLate:
		r.RefuseWith(failed, owned.Error())
	case errors.Is(err, engine.ErrNotFound):
		r.Refuse(smpp.StatusInvalidMessageID)
	default:
		r.Refuse(failed)
	}
}
