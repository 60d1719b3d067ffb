package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Receiver is an application's bind that takes deliver_sm.
type Receiver struct {
	sender Sender
	tlvs   bool
	far    bool // it is another node's
	used   int  // PDUs that await their answers
	down   bool
}

// A delivery is one notice on its way, as one PDU or as the parts of a long message.
type delivery struct {
	receiver *Receiver
	message  timeline.ID
	left     int
	worst    smpp.Result
}

// Listen offers an application's bind for receipts and inbound messages. tlvs is
// false for SMPP 3.3. It returns the function that withdraws the bind.
func (e *Engine) Listen(accountName string, sender Sender, tlvs bool) (detach func()) {
	e.book.Lock()
	defer e.book.Unlock()
	a, rx := e.accounts[accountName], &Receiver{sender: sender, tlvs: tlvs}
	if a == nil {
		return func() {}
	}
	if remote, ok := sender.(Remote); ok {
		rx.far = remote.Far()
	}
	a.receivers = append(a.receivers, rx)
	e.book.Wake()
	return func() {
		e.book.Lock()
		defer e.book.Unlock()
		a.receivers = slices.DeleteFunc(a.receivers, func(other *Receiver) bool { return other == rx })
	}
}

// receiver returns the next bind in turn that has room, one of this node's before another's, or nil.
func (a *account) receiver() *Receiver {
	for _, far := range [...]bool{false, true} {
		for range a.receivers {
			a.turn = (a.turn + 1) % len(a.receivers)
			if rx := a.receivers[a.turn]; rx.far == far && !rx.down && rx.used < a.Window {
				return rx
			}
		}
	}
	return nil
}

// notify sends an account's notices while its binds have room. Without a bind they wait in their lane.
func (e *Engine) notify(t *turn, lane *db.Lane) {
	a := e.accounts[lane.Account]
	if a != nil && lane.Route != "" {
		e.call(t, lane, a)
		return
	}
	for rx := (*Receiver)(nil); a != nil && lane.Due() <= t.now; {
		if rx == nil || rx.used >= a.Window { // binds take turns by the frame, so that a frame's notices leave in one write
			if rx = a.receiver(); rx == nil {
				return
			}
		}
		r := e.nextOwed(t, lane)
		if r == nil {
			return
		}
		peer := pdu.Peer{Style: text.Style{Zero: a.Alphabet, Method: a.LongMessages}, TLVs: rx.tlvs}
		if !rx.tlvs && peer.Style.Method > text.UDH16 {
			peer.Style.Method = text.UDH8
		}
		pdus := pdu.Notice(r.Message, &r.Notices[r.Telling()], peer)
		d := &delivery{receiver: rx, message: r.ID, left: len(pdus), worst: smpp.Result{Outcome: smpp.Accepted}}
		rx.used += len(pdus)
		e.beginNotice(r)
		// What the application is told must not be forgotten in a crash and then told differently.
		e.book.Then(func() {
			for _, pdu := range pdus {
				if err := rx.sender.Send(pdu, func(result smpp.Result) { e.notified(d, result) }); err != nil {
					e.notified(d, smpp.Result{Outcome: smpp.NotSent, Err: err})
				}
			}
		})
	}
}

// nextOwed takes from a lane the first message whose notice is due and not on its way already.
func (e *Engine) nextOwed(t *turn, lane *db.Lane) *db.Record {
	for r := lane.Peek(t.now); r != nil; r = lane.Peek(t.now) {
		lane.Skip()
		if _, busy := e.notifying[r.ID]; !busy {
			return r
		}
	}
	return nil
}

func (e *Engine) beginNotice(r *db.Record) {
	e.notifying[r.ID] = struct{}{}
	e.book.Pin(r)
}

func (e *Engine) endNotice(id timeline.ID) {
	delete(e.notifying, id)
	e.book.Unpin(id)
}

// notified takes the answer to one PDU of a delivery.
func (e *Engine) notified(d *delivery, result smpp.Result) {
	now := timeline.At(time.Now())
	e.book.Lock()
	defer e.book.Unlock()
	d.receiver.used--
	if result.Outcome != smpp.Accepted {
		d.worst = result
	}
	if d.left--; d.left > 0 {
		return
	}
	defer e.endNotice(d.message)
	r := e.book.Get(d.message)
	if r == nil {
		return
	}
	_, unwritable := errors.AsType[*smpp.BodyError](d.worst.Err)
	retry := timeline.Event{Kind: timeline.KindUnnotified, Status: uint32(d.worst.Status), Due: now.Add(backoff(time.Second, r.NoticeTries, time.Hour))}
	switch {
	case d.worst.Outcome == smpp.Accepted:
		e.record(r, now, &timeline.Event{Kind: timeline.KindNotified})
	case d.worst.Outcome == smpp.Refused:
		retry.Reason = fmt.Sprintf("the application answered %v", d.worst.Status)
		e.record(r, now, &retry)
	case unwritable, errors.Is(d.worst.Err, smpp.ErrTimeout):
		retry.Reason = d.worst.Err.Error()
		e.record(r, now, &retry)
	default: // the bind is gone, and the notice goes to the next
		d.receiver.down = true
	}
	e.book.Relist(r, timeline.Notify)
}
