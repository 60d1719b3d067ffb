package smppin

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Inquiry is an account's request about messages that it has submitted. One of the three bodies is set.
type Inquiry struct {
	Account     string
	Alphabet    text.Alphabet
	DataCoding1 string
	Query       *smpp.QuerySM
	Cancel      *smpp.CancelSM
	Replace     *smpp.ReplaceSM
}

// MessageID returns the id that it names. A cancel_sm may name none.
func (q Inquiry) MessageID() string {
	switch {
	case q.Query != nil:
		return q.Query.MessageID
	case q.Replace != nil:
		return q.Replace.MessageID
	default:
		return q.Cancel.MessageID
	}
}

// Answer is how an inquiry ends.
type Answer struct {
	Status smpp.Status
	Reason string
	State  *smpp.QuerySMResp
}

// Inquiries answers those about the messages of one journal.
type Inquiries struct {
	Engine *engine.Engine
	Local  index.Searcher // finds the messages that a cancel_sm without an id means
}

type inquiry struct {
	Inquiries
	Inquiry
}

// Inquire calls done once any change is on the disk.
func (d Inquiries) Inquire(ctx context.Context, about Inquiry, done func(Answer)) {
	switch q := (inquiry{d, about}); {
	case q.Query != nil:
		done(q.query(q.Query))
	case q.Replace != nil:
		q.replace(q.Replace, done)
	default:
		q.cancel(ctx, q.Cancel, done)
	}
}

// find returns the account's message with that id. A source that is given must be its sender (§4.8.1).
func (q inquiry) find(messageID string, source smpp.Address) (m *timeline.Message, seq byte, ok bool) {
	id, seq, ok := timeline.ParseID(messageID)
	if !ok {
		return nil, 0, false
	}
	m, err := q.Engine.Messages.Inspect(q.Account, id)
	ok = err == nil && m.Direction == timeline.Outbound && (source.Addr == "" || names(source, q.numbers().Sender, m.From))
	return m, seq, ok && (seq == 0 || (int(seq) <= len(m.Segments) && m.Segments[seq-1].Present))
}

// numbers reads addresses as they were read in the account's submits.
func (q inquiry) numbers() number.Reader {
	if a := q.Engine.Settings().Account(q.Account); a != nil {
		return number.ReaderFor(a.Config)
	}
	return number.Reader{}
}

// names reports whether an address in a PDU is a stored one, which may have been read under other settings.
func names(given smpp.Address, read func(timeline.Address) timeline.Address, stored timeline.Address) bool {
	return read(timeline.Address(given)).Key() == stored.Key() || timeline.AddressKey(given.Addr) == stored.Key()
}

func (q inquiry) query(about *smpp.QuerySM) Answer {
	m, seq, ok := q.find(about.MessageID, about.Source)
	if !ok {
		return Answer{Status: smpp.StatusInvalidMessageID}
	}
	state, code := m.State, m.Error
	if seq > 0 {
		state, code = m.Segments[seq-1].Outcome, m.Segments[seq-1].Error
	}
	response := &smpp.QuerySMResp{MessageID: about.MessageID, MessageState: pdu.MessageState(state)}
	if state.Final() && m.FinalAt != 0 {
		response.FinalDate = smpp.AbsoluteTime(m.FinalAt.UTC())
	}
	if n, err := strconv.ParseUint(code, 10, 8); err == nil {
		response.ErrorCode = byte(n)
	}
	return Answer{State: response}
}

// cancel succeeds if it withdraws any of the messages that it names.
func (q inquiry) cancel(ctx context.Context, c *smpp.CancelSM, done func(Answer)) {
	ids, status := q.cancellable(ctx, c)
	if len(ids) == 0 {
		done(Answer{Status: status})
		return
	}
	var left atomic.Int64
	var cancelled atomic.Bool
	left.Store(int64(len(ids)))
	for _, id := range ids {
		q.Engine.Messages.Cancel(q.Account, id, func(err error) {
			cancelled.CompareAndSwap(false, err == nil)
			if left.Add(-1) > 0 {
				return
			}
			if cancelled.Load() {
				err = nil
			}
			done(answer(err, smpp.StatusCancelFailed))
		})
	}
}

// cancellable returns the messages that a cancel_sm names: one by its id, all of
// a submit_multi, or those from a sender to a recipient (§4.9.1).
func (q inquiry) cancellable(ctx context.Context, c *smpp.CancelSM) ([]timeline.ID, smpp.Status) {
	numbers := q.numbers()
	from := numbers.Sender(timeline.Address(c.Source))
	to := numbers.Recipient(timeline.Address(c.Dest))
	match := index.Query{Account: q.Account, From: from.Addr, To: to.Addr, Limit: index.MaxLimit}
	if c.MessageID != "" {
		m, _, ok := q.find(c.MessageID, c.Source)
		if !ok {
			return nil, smpp.StatusInvalidMessageID
		}
		switch {
		case m.Group == m.ID:
			match.Group = m.Group
		case c.Dest.Addr != "" && !names(c.Dest, numbers.Recipient, m.To):
			return nil, smpp.StatusCancelFailed
		default:
			return []timeline.ID{m.ID}, smpp.StatusOK
		}
	} else if c.Dest.Addr == "" {
		return nil, smpp.StatusInvalidDest
	}
	var ids []timeline.ID
	for _, match.State = range []timeline.State{timeline.Queued, timeline.Scheduled} {
		for match.Cursor = 0; ; {
			page, err := q.Local.Search(ctx, match)
			if err != nil {
				return nil, smpp.StatusSystemError
			}
			for _, found := range page.Messages {
				if m, _, ok := q.find(found.ID, c.Source); ok && (c.ServiceType == "" || c.ServiceType == m.ServiceType) {
					ids = append(ids, m.ID)
				}
			}
			match.Cursor = page.Cursor
			if match.Cursor == 0 {
				break
			}
		}
	}
	return ids, smpp.StatusCancelFailed
}

func (q inquiry) replace(with *smpp.ReplaceSM, done func(Answer)) {
	m, _, ok := q.find(with.MessageID, with.Source)
	switch {
	case !ok:
		done(Answer{Status: smpp.StatusInvalidMessageID})
	case m.Group != 0: // it would change one recipient's message and not the others'
		done(Answer{Status: smpp.StatusReplaceFailed})
	default:
		alphabets := pdu.Alphabets{Zero: q.Alphabet, One: q.DataCoding1}
		change := func(e *timeline.Envelope) *refusal.Refusal { return pdu.ReadReplace(e, with, alphabets, time.Now()) }
		q.Engine.Messages.Replace(q.Account, m.ID, change, func(err error) { done(answer(err, smpp.StatusReplaceFailed)) })
	}
}

func answer(err error, failed smpp.Status) Answer {
	owned, tooLate := errors.AsType[*engine.OwnerError](err)
	switch refused, isRefusal := errors.AsType[*refusal.Refusal](err); {
	case err == nil:
		return Answer{}
	case isRefusal:
		return Answer{Status: pdu.Status(refused.Code)}
	case tooLate:
		return Answer{Status: failed, Reason: owned.Error()}
	case errors.Is(err, engine.ErrNotFound):
		return Answer{Status: smpp.StatusInvalidMessageID}
	case errors.Is(err, db.ErrUnsure):
		return Answer{Status: smpp.StatusQueueFull}
	default:
		return Answer{Status: failed}
	}
}
