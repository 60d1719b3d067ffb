package sim

import (
	"sync"
	"time"

	"github.com/smsgw/smsgw/smpp"
)

// retryAfter is the wait before a deliver_sm that was not acknowledged is sent again.
const retryAfter = 500 * time.Millisecond

// An outbox is a queue of deliver_sm that any receiving bind of one system_id may serve.
type outbox struct {
	mu    sync.Mutex
	items []item
	ready chan struct{}
}

type item struct {
	due time.Time
	pdu *smpp.DeliverSM
}

func (o *outbox) size() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.items)
}

func (o *outbox) add(due time.Time, pdu *smpp.DeliverSM) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.items = append(o.items, item{due, pdu})
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

// take returns the first item if it is due, and otherwise how long to wait.
func (o *outbox) take() (*smpp.DeliverSM, time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.items) == 0 {
		return nil, retryAfter
	}
	first := o.items[0]
	if wait := time.Until(first.due); wait > 0 {
		return nil, wait
	}
	o.items[0], o.items = item{}, o.items[1:]
	return first.pdu, 0
}

// sendAll serves one bind until it ends.
func (o *outbox) sendAll(s *smpp.Session, window int) {
	slots := make(chan struct{}, window)
	gone := s.Context().Done()
	for {
		select {
		case slots <- struct{}{}:
		case <-gone:
			return
		}
		pdu, wait := o.take()
		for ; pdu == nil; pdu, wait = o.take() {
			select {
			case <-o.ready:
			case <-time.After(wait):
			case <-gone:
				return
			}
		}
		done := func(r smpp.Result) {
			<-slots
			if r.Outcome != smpp.Accepted {
				o.add(time.Now().Add(retryAfter), pdu)
			}
		}
		if err := s.Send(pdu, done); err != nil {
			done(smpp.Result{Outcome: smpp.NotSent})
			return
		}
	}
}
