// Package sim is a simulated carrier. It delivers every message, except those to
// a few numbers that misbehave on purpose; see [Numbers].
//
// Like a real SMSC it holds receipts while no receiver with their system_id is bound, and sends each
// again until it is acknowledged. It keeps them in memory only.
package sim

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// The numbers that misbehave. They are in a range that the United Kingdom keeps for fiction.
const (
	Undeliverable = "447700900901"
	Expires       = "447700900902"
	Refused       = "447700900903"
	Throttled     = "447700900904"
	Replies       = "447700900905"
	Silent        = "447700900906"
	Hasty         = "447700900907"
	Reads         = "447700900908"
)

// Numbers yields each number that misbehaves, and what it does.
func Numbers(yield func(number, behaviour string) bool) {
	_ = yield(Undeliverable, "is undeliverable") && yield(Expires, "expires") &&
		yield(Refused, "is refused by the carrier") && yield(Throttled, "is throttled every other time") &&
		yield(Replies, "is delivered, and answers") && yield(Silent, "never gets a receipt") &&
		yield(Hasty, "gets its receipt before its response") && yield(Reads, "is delivered, and then read")
}

// maxHeld bounds the receipts that wait. Past it, submits are told that the queue is full.
const maxHeld = 1_000_000

// Carrier is a simulated SMSC. Its fields must not change once it serves.
type Carrier struct {
	// Password, if set, is required of every bind.
	Password string
	// Delay is how long a delivery takes.
	Delay time.Duration
	// OneReceipt has it report on a long message once, under the id of the last part.
	OneReceipt bool

	server    smpp.Server
	mu        sync.Mutex
	outboxes  map[string]*outbox // by system_id
	serial    atomic.Uint64
	throttles atomic.Uint64
}

// Serve serves binds on l until ctx ends.
func (c *Carrier) Serve(ctx context.Context, l net.Listener) error {
	var senders sync.WaitGroup
	c.serial.Store(uint64(time.Now().UnixMicro())) // so that a restart gives no id twice
	c.outboxes = make(map[string]*outbox)
	c.server.SystemID, c.server.Window = "sim", 1000
	c.server.Accept = func(s *smpp.Session, b *smpp.Bind) (smpp.Handler, smpp.Status) {
		if c.Password != "" && subtle.ConstantTimeCompare([]byte(b.Password), []byte(c.Password)) != 1 {
			return nil, smpp.StatusInvalidPassword
		}
		out := c.outboxOf(b.SystemID)
		if b.Mode != smpp.Transmitter {
			senders.Go(func() { out.sendAll(s, c.server.Window) })
		}
		return func(r *smpp.Request) { c.handle(r, out) }, smpp.StatusOK
	}
	served := make(chan error, 1)
	go func() { served <- c.server.Serve(l) }()
	var err error
	select {
	case err = <-served:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = c.server.Shutdown(grace) // peers that are slower are cut off
	senders.Wait()
	return err
}

func (c *Carrier) outboxOf(systemID string) *outbox {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outboxes[systemID] == nil {
		c.outboxes[systemID] = &outbox{ready: make(chan struct{}, 1)}
	}
	return c.outboxes[systemID]
}

func (c *Carrier) handle(r *smpp.Request, out *outbox) {
	m, ok := r.Body.(*smpp.SubmitSM)
	switch {
	case !ok:
		r.Refuse(smpp.StatusInvalidCommand)
	case out.size() >= maxHeld:
		r.Refuse(smpp.StatusQueueFull)
	case m.Dest.Addr == Refused:
		r.Refuse(smpp.StatusInvalidDest)
	case m.Dest.Addr == Throttled && c.throttles.Add(1)%2 == 1:
		r.Refuse(smpp.StatusThrottled)
	default:
		c.deliver(r, out, m, fmt.Sprintf("%x", c.serial.Add(1)))
	}
}

func (c *Carrier) deliver(r *smpp.Request, out *outbox, m *smpp.SubmitSM, id string) {
	response := &smpp.SubmitSMResp{MessageID: id}
	due := time.Now().Add(c.Delay)
	_, segment, _ := text.Read(m, text.GSM) // a header that cannot be read makes it a message by itself
	last := segment.Seq == segment.Total
	if c.OneReceipt && !last {
		r.Reply(response)
		return
	}
	if m.Dest.Addr == Hasty {
		out.add(due, Receipt(m, id, smpp.StateDelivered, 0))
		time.AfterFunc(c.Delay+200*time.Millisecond, func() { r.Reply(response) })
		return
	}
	r.Reply(response)
	state, code := smpp.StateDelivered, 0
	switch m.Dest.Addr {
	case Silent:
		return
	case Undeliverable:
		state, code = smpp.StateUndeliverable, 1
	case Expires:
		state, code = smpp.StateExpired, 27
	}
	if m.RegisteredDelivery&smpp.RegisterFinal != 0 || (m.RegisteredDelivery&smpp.RegisterFailure != 0 && state != smpp.StateDelivered) {
		out.add(due, Receipt(m, id, state, code))
	}
	switch {
	case !last: // the handset acts once, on the last part
	case m.Dest.Addr == Replies:
		out.add(due, &smpp.DeliverSM{Source: m.Dest, Dest: m.Source, ShortMessage: []byte("YES")})
	case m.Dest.Addr == Reads:
		out.add(due, &smpp.DeliverSM{
			Source: m.Dest, Dest: m.Source, ESMClass: smpp.ESMUserAck,
			TLVs: smpp.TLVs{{Tag: smpp.TagReceiptedMessageID, Value: append([]byte(id), 0)}},
		})
	}
}

// Receipt returns the textbook receipt (SMPP 3.4 Appendix B) for a submit that was given that id.
func Receipt(m *smpp.SubmitSM, id string, state smpp.MessageState, code int) *smpp.DeliverSM {
	delivered := 0
	now := time.Now().UTC().Format("0601021504")
	if state == smpp.StateDelivered {
		delivered = 1
	}
	return &smpp.DeliverSM{
		Source: m.Dest, Dest: m.Source, ESMClass: smpp.ESMReceipt,
		ShortMessage: fmt.Appendf(nil, "id:%s sub:001 dlvrd:%03d submit date:%s done date:%s stat:%v err:%03d text:", id, delivered, now, now, state, code),
	}
}
