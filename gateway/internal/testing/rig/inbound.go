package rig

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/smsgw/smsgw/smpp"
)

// InboundLoad has a carrier deliver numbered messages from handsets, and counts how often each reaches the application.
type InboundLoad struct {
	t       testing.TB
	stop    context.CancelFunc
	senders sync.WaitGroup

	mu           sync.Mutex
	sent         int
	acknowledged int
	received     map[string]int // by text
}

// StartInboundLoad keeps a window of messages in flight. Like a real SMSC, it repeats each until it is acknowledged.
func StartInboundLoad(c *Carrier, window int) *InboundLoad {
	ctx, stop := context.WithCancel(c.t.Context())
	l := &InboundLoad{t: c.t, stop: stop, received: make(map[string]int)}
	for range window {
		l.senders.Go(func() {
			for ctx.Err() == nil {
				l.deliverOne(c)
			}
		})
	}
	c.t.Cleanup(l.senders.Wait)
	return l
}

func (l *InboundLoad) deliverOne(c *Carrier) {
	l.mu.Lock()
	l.sent++
	text := strconv.Itoa(l.sent)
	l.mu.Unlock()
	m := &smpp.DeliverSM{Source: smpp.Address{Addr: "4477009" + text}, Dest: smpp.Address{Addr: Number}, ShortMessage: []byte(text)}
	for ctx := c.t.Context(); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if binds := c.Binds(); len(binds) > 0 && binds[0].Call(ctx, m).Err == nil {
			break
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acknowledged++
}

// Receive binds the application to a gateway.
func (l *InboundLoad) Receive(r *Rig) {
	l.t.Helper()
	_, err := r.Dial(r.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: App, Mode: smpp.Receiver}, Handler: func(request *smpp.Request) {
		if m, ok := request.Body.(*smpp.DeliverSM); ok {
			l.mu.Lock()
			l.received[string(m.ShortMessage)]++
			l.mu.Unlock()
		}
		request.Reply(nil)
	}})
	Must(l.t, err)
}

func (l *InboundLoad) counts() (sent, acknowledged, distinct, repeats int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, times := range l.received {
		repeats += times - 1
	}
	return l.sent, l.acknowledged, len(l.received), repeats
}

// AwaitMore waits until n more messages are acknowledged.
func (l *InboundLoad) AwaitMore(n int) {
	l.t.Helper()
	_, before, _, _ := l.counts()
	Eventually(l.t, "inbound messages to be acknowledged", func() bool {
		_, now, _, _ := l.counts()
		return now >= before+n
	})
}

// ExpectEachOnce ends the load, and requires that every message has reached the application exactly once.
func (l *InboundLoad) ExpectEachOnce() {
	l.t.Helper()
	l.stop()
	Eventually(l.t, "every inbound message to reach the application", func() bool {
		sent, acknowledged, distinct, _ := l.counts()
		return acknowledged == sent && distinct == sent
	})
	sent, _, _, repeats := l.counts()
	Equal(l.t, "the repeats among "+strconv.Itoa(sent)+" inbound messages", repeats, 0)
}
