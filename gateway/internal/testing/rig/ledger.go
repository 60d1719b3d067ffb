package rig

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// Ledger puts load on a gateway from both sides, and keeps its own account of
// what was acknowledged, so that it can tell what a fault has lost.
type Ledger struct {
	rig    *Rig
	outbox chan *smpp.DeliverSM // what the carrier has yet to get acknowledged

	mu        sync.Mutex
	serial    int
	accepted  map[string]int // by id: the number in the message's text
	refused   map[smpp.Status]int
	declined  []int             // the numbers of the refused ones
	forwarded map[int]int       // by that number: how often the carrier got it
	told      map[string]uint32 // by id: a bit for each state that a receipt gave
	inbound   map[string]bool   // by text: whether the application has got it
}

// NewLedger takes over the rig's carrier. Every tenth message is undeliverable, and every twentieth gets an answer.
func NewLedger(r *Rig) *Ledger {
	l := &Ledger{
		rig: r, outbox: make(chan *smpp.DeliverSM, 1<<20), accepted: make(map[string]int), refused: make(map[smpp.Status]int),
		forwarded: make(map[int]int), told: make(map[string]uint32), inbound: make(map[string]bool),
	}
	r.Carrier.Handle(l.AtCarrier)
	go l.sendOutbox(r.T.Context())
	return l
}

// Fate returns the state that the carrier reports for the message with a number.
func Fate(n int) smpp.MessageState {
	if n%10 == 0 {
		return smpp.StateUndeliverable
	}
	return smpp.StateDelivered
}

// AtCarrier accepts a submit, for a test that handles the carrier itself first.
func (l *Ledger) AtCarrier(s *Submit) {
	fate, answers := l.Forward(s.Text())
	l.outbox <- sim.Receipt(s.SubmitSM, s.Accept("").ID, fate, 0)
	if answers {
		l.outbox <- &smpp.DeliverSM{Source: s.Dest, Dest: s.Source, ShortMessage: s.ShortMessage}
	}
}

// Forward counts a message at a carrier of any kind. That must report its fate and, if the handset answers, deliver the same text.
func (l *Ledger) Forward(words string) (fate smpp.MessageState, answers bool) {
	n, _ := strconv.Atoi(words)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forwarded[n]++
	answers = n%20 == 1 && l.forwarded[n] == 1
	if answers {
		l.inbound[words] = false
	}
	return Fate(n), answers
}

// sendOutbox never repeats what the gateway has acknowledged, and always what it has not.
// It takes the binds in turn, whichever a message came on.
func (l *Ledger) sendOutbox(ctx context.Context) {
	for turn := 0; ctx.Err() == nil; turn++ {
		select {
		case <-ctx.Done():
		case pdu := <-l.outbox:
			done := func(r smpp.Result) {
				if r.Err != nil {
					time.AfterFunc(50*time.Millisecond, func() { l.outbox <- pdu })
				}
			}
			if binds := l.rig.Carrier.Binds(); len(binds) == 0 || binds[turn%len(binds)].Send(pdu, done) != nil {
				done(smpp.Result{Err: smpp.ErrClosed})
			}
		}
	}
}

func (l *Ledger) atApplication(r *smpp.Request) {
	m, _ := r.Body.(*smpp.DeliverSM)
	l.mu.Lock()
	defer l.mu.Unlock()
	if id, isReceipt := m.TLVs.Text(smpp.TagReceiptedMessageID); isReceipt {
		state, _ := m.TLVs.Uint(smpp.TagMessageState)
		l.told[id] |= 1 << state
	} else {
		l.inbound[string(m.ShortMessage)] = true
	}
	r.Reply(nil)
}

func (l *Ledger) bind() *Application {
	a, err := l.rig.Dial(l.rig.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: App}, Handler: l.atApplication})
	Must(l.rig.T, err)
	return a
}

// Counts returns how many submits were accepted, and how many refused with each status.
func (l *Ledger) Counts() (accepted int, refused map[smpp.Status]int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.accepted), maps.Clone(l.refused)
}

// Accepted returns the ids that the gateway has acknowledged so far.
func (l *Ledger) Accepted() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.accepted))
}

// Distinct returns how many different messages the carrier has got.
func (l *Ledger) Distinct() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.forwarded)
}

// AwaitMore waits until n more submits are accepted.
func (l *Ledger) AwaitMore(n int) {
	l.rig.T.Helper()
	before, _ := l.Counts()
	Eventually(l.rig.T, "submits to be accepted", func() bool { now, _ := l.Counts(); return now >= before+n })
}

// Balance is what a ledger finds. The second row must be zero.
type Balance struct {
	Accepted, Repeated, SentThoughRefused   int
	Unsent, Untold, Mistold, InboundMissing int
}

// Balance returns how things stand now.
func (l *Ledger) Balance() Balance {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := Balance{Accepted: len(l.accepted)}
	for id, n := range l.accepted {
		switch {
		case l.forwarded[n] == 0:
			b.Unsent++
		case l.told[id] == 0:
			b.Untold++
		case l.told[id] != 1<<Fate(n):
			b.Mistold++
		}
	}
	for _, times := range l.forwarded {
		b.Repeated += times - 1
	}
	for _, n := range l.declined {
		b.SentThoughRefused += min(l.forwarded[n], 1)
	}
	for _, got := range l.inbound {
		if !got {
			b.InboundMissing++
		}
	}
	return b
}

// Settle requires that each accepted message reaches the carrier and gets the right
// receipt and no other, that each inbound one arrives, and that few were sent twice.
func (l *Ledger) Settle(mostRepeated int) {
	t := l.rig.T
	t.Helper()
	defer l.bind().Close()
	b := l.Balance()
	defer func() { t.Logf("%+v", b) }()
	for before := b; b.Unsent+b.Untold+b.InboundMissing > 0; before = b {
		Eventually(t, "the rest of the ledger", func() bool {
			time.Sleep(200 * time.Millisecond) // a balance holds up the carrier
			b = l.Balance()
			return b != before
		})
	}
	if b.Mistold > 0 || b.Repeated > mostRepeated {
		t.Errorf("want no wrong receipt, and at most %d messages repeated", mostRepeated)
	}
}
