package rig

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
	"github.com/smsgw/smsgw/smpp/text"
)

// Carrier is an SMSC that does what the test tells it to.
type Carrier struct {
	Address string
	// Submits has each submit_sm that no handler took.
	Submits chan *Submit

	t       testing.TB
	server  smpp.Server
	serial  atomic.Uint64
	handler atomic.Pointer[func(*Submit)]

	mu    sync.Mutex
	down  bool
	binds []Bind
}

// Bind is one of the gateway's binds to a carrier.
type Bind struct {
	*smpp.Session
	smpp.Bind
}

// Submit is a submit_sm at the carrier.
type Submit struct {
	*smpp.SubmitSM
	Session *smpp.Session
	ID      string // once it is accepted

	carrier *Carrier
	request *smpp.Request
}

// NewCarrier listens on loopback until the test ends.
func NewCarrier(t testing.TB) *Carrier {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	return NewCarrierOn(t, l)
}

// NewCarrierOn serves a listener of the test's own, such as one with TLS.
func NewCarrierOn(t testing.TB, l net.Listener) *Carrier {
	c := &Carrier{Address: l.Addr().String(), Submits: make(chan *Submit, 1<<14), t: t}
	c.server.Accept, c.server.Window = c.accept, 1<<20
	go func() { _ = c.server.Serve(l) }() // it ends with the test
	t.Cleanup(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		_ = c.server.Shutdown(now)
	})
	return c
}

func (c *Carrier) accept(s *smpp.Session, b *smpp.Bind) (smpp.Handler, smpp.Status) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.down {
		return nil, smpp.StatusBindFailed
	}
	c.binds = append(c.binds, Bind{s, *b})
	return func(r *smpp.Request) {
		m, ok := r.Body.(*smpp.SubmitSM)
		submit := &Submit{SubmitSM: m, Session: s, carrier: c, request: r}
		switch handle := c.handler.Load(); {
		case !ok:
			r.Refuse(smpp.StatusInvalidCommand)
		case handle != nil && *handle != nil:
			(*handle)(submit)
		default:
			c.Submits <- submit
		}
	}, smpp.StatusOK
}

// Handle gives each submit_sm to a function, which must not block. Nil goes back to [Carrier.Submits].
func (c *Carrier) Handle(handle func(*Submit)) { c.handler.Store(&handle) }

// Table returns a [[carrier]] table for c, to which keys can be added.
func (c *Carrier) Table(name string) string {
	return fmt.Sprintf("[[carrier]]\nname = %q\naddress = %q\nsystem_id = \"gw\"\n", name, c.Address)
}

// Binds returns the live binds, oldest first.
func (c *Carrier) Binds() []Bind {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.binds = slices.DeleteFunc(c.binds, func(b Bind) bool { return b.Context().Err() != nil })
	return slices.Clone(c.binds)
}

// AwaitBinds waits for at least n binds.
func (c *Carrier) AwaitBinds(n int) {
	c.t.Helper()
	Eventually(c.t, "the gateway to bind", func() bool { return len(c.Binds()) >= n })
}

// SetDown drops every bind and refuses new ones, or takes them again.
func (c *Carrier) SetDown(down bool) {
	c.mu.Lock()
	c.down = down
	c.mu.Unlock()
	for _, b := range c.Binds() {
		if down {
			b.Close()
		}
	}
}

// Next waits for a submit_sm, and leaves it unanswered.
func (c *Carrier) Next() *Submit {
	c.t.Helper()
	return Receive(c.t, "a submit_sm at the carrier", c.Submits)
}

// Take waits for a submit_sm and accepts it.
func (c *Carrier) Take() *Submit {
	c.t.Helper()
	return c.Next().Accept("")
}

// Deliver sends a PDU on the newest receiving bind, and again until it is acknowledged, as a real SMSC does.
func (c *Carrier) Deliver(pdu smpp.Body) {
	c.t.Helper()
	Eventually(c.t, "the gateway to acknowledge", func() bool {
		for _, b := range slices.Backward(c.Binds()) {
			if b.Mode != smpp.Transmitter {
				return b.Call(c.t.Context(), pdu).Err == nil
			}
		}
		return false
	})
}

// Inbound delivers a handset's message.
func (c *Carrier) Inbound(from, to, words string) {
	c.t.Helper()
	m := &smpp.SubmitSM{Source: smpp.Address{Addr: from}, Dest: smpp.Address{Addr: to}}
	text.New(words).Write(m, text.Style{}, text.Segment{})
	c.Deliver((*smpp.DeliverSM)(m))
}

// Accept answers with an id, or with a new one if id is empty.
func (s *Submit) Accept(id string) *Submit {
	s.ID = cmp.Or(id, fmt.Sprintf("id-%d", s.carrier.serial.Add(1)))
	s.request.Reply(&smpp.SubmitSMResp{MessageID: s.ID})
	return s
}

// Refuse answers with an error status.
func (s *Submit) Refuse(status smpp.Status) { s.request.Refuse(status) }

// Report delivers the receipt of an accepted submit.
func (s *Submit) Report(state smpp.MessageState) {
	s.carrier.t.Helper()
	s.carrier.Deliver(sim.Receipt(s.SubmitSM, s.ID, state, 0))
}

// Content returns what the submit carries, for a carrier whose default alphabet is zero.
func (s *Submit) Content(zero text.Alphabet) (text.Content, text.Segment) {
	s.carrier.t.Helper()
	content, segment, err := text.Read(s.SubmitSM, zero)
	Must(s.carrier.t, err)
	return content, segment
}

// Text returns what the submit says, in the default alphabet.
func (s *Submit) Text() string { return textOf(s.SubmitSM) }

func textOf(m *smpp.SubmitSM) string {
	content, _, _ := text.Read(m, text.GSM)
	return content.String()
}
