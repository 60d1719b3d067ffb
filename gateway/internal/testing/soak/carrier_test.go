//go:build integration

package soak

import (
	"fmt"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
	"github.com/smsgw/smsgw/smpp/text"
)

const (
	usualDelay = 3 * time.Second
	lateDelay  = 15 * time.Second // by which the message has left memory
)

// A fate is what the carrier does about a message, and the state that must follow.
type fate struct {
	receipts []time.Duration
	state    smpp.MessageState
	status   string // the state, as a webhook has it
}

var (
	usual = fate{[]time.Duration{usualDelay}, smpp.StateDelivered, "delivered"}
	fates = []fate{
		usual, usual, usual, usual, usual, usual,
		{[]time.Duration{0}, smpp.StateDelivered, "delivered"},
		{[]time.Duration{lateDelay}, smpp.StateDelivered, "delivered"},
		{[]time.Duration{usualDelay, lateDelay}, smpp.StateDelivered, "delivered"},
		{[]time.Duration{usualDelay}, smpp.StateUndeliverable, "undeliverable"},
		{nil, smpp.StateUnknown, "unknown"},
	}
)

// A serial numbers a message. Each has a handset of its own, so that anything kept for a handset would grow.
type serial int

func (n serial) handset() string {
	if n.kind() == supplied {
		return fmt.Sprintf("%s%08d", suppliedPrefix, n)
	}
	return fmt.Sprintf("4470%08d", n)
}

func (n serial) deputy() string { return fmt.Sprintf("4471%08d", n) } // who gets its follow-up
func (n serial) kind() kind     { return mix[int(n)%len(mix)] }

func (n serial) fate() fate {
	if n.kind() == answered || n.kind() == ignored || n.kind() == supplied {
		return usual
	}
	return fates[int(n)/len(mix)%len(fates)]
}

func part(handset string, seq byte) fact { return fact{"part", fmt.Sprint(handset, "/", max(seq, 1))} }

func (x *traffic) atCarrier(s *rig.Submit) {
	number, _ := strconv.Atoi(s.Dest.Addr[4:])
	_, segment, _ := text.Read(s.SubmitSM, text.GSM)
	x.ledger.saw(part(s.Dest.Addr, segment.Seq), "sent")
	n, id := serial(number), s.Accept("").ID
	for _, delay := range n.fate().receipts {
		x.deliver(delay, sim.Receipt(s.SubmitSM, id, n.fate().state, 0))
	}
	if n.kind() == answered {
		x.fromHandset(usualDelay, n, "yes")
	}
}

func (x *traffic) fromHandset(delay time.Duration, n serial, words string) {
	x.ledger.expect(fact{"inbound", n.handset()}, words)
	for _, m := range rig.Split(n.handset(), rig.Number, words, text.UDH8, uint16(n)) {
		x.deliver(delay, (*smpp.DeliverSM)(m))
	}
}

// deliver sends a PDU after a delay, and again until it is acknowledged.
func (x *traffic) deliver(delay time.Duration, pdu *smpp.DeliverSM) {
	done := func(r smpp.Result) {
		if r.Err != nil && x.rig.T.Context().Err() == nil {
			x.deliver(time.Second, pdu)
		}
	}
	time.AfterFunc(delay, func() {
		if binds := x.rig.Carrier.Binds(); len(binds) == 0 || binds[0].Send(pdu, done) != nil {
			done(smpp.Result{Err: smpp.ErrClosed})
		}
	})
}
