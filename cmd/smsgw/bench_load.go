package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/smpp"
)

const benchBinds, benchWindow = 4, 250

// A load plays the applications of smsgw bench.
type load struct {
	address, password string
	messages, rate    int
	timeout           time.Duration // without a receipt

	next, receipts atomic.Int64
	latencies      []uint32 // of each submit, in microseconds
	began          time.Time
	took           time.Duration
}

// run returns once every message has its receipt.
func (l *load) run(ctx context.Context, c *console) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	finished := errors.New("finished")
	l.latencies = make([]uint32, l.messages)
	l.began = time.Now()
	client := smpp.Client{Bind: smpp.Bind{SystemID: "bench", Password: l.password}, Options: smpp.Options{Window: benchWindow}}
	client.Handler = func(r *smpp.Request) {
		r.Reply(nil)
		if m, ok := r.Body.(*smpp.DeliverSM); !ok || !bytes.Contains(m.ShortMessage, []byte("stat:DELIVRD")) {
			end(errors.New("a message was not delivered"))
		} else if l.receipts.Add(1) == int64(l.messages) {
			end(finished)
		}
	}
	for range benchBinds {
		session, err := client.Dial(ctx, l.address)
		if err != nil {
			return err
		}
		defer func() { _ = session.Unbind(context.WithoutCancel(ctx)) }() // which waits for the last responses
		go l.submit(ctx, session, end)
	}
	for seen, seenAt := int64(0), l.began; ; {
		select {
		case <-ctx.Done():
			l.took = time.Since(l.began)
			if errors.Is(context.Cause(ctx), finished) {
				return nil
			}
			return context.Cause(ctx)
		case <-time.After(2 * time.Second):
		}
		if now := l.receipts.Load(); now > seen {
			seen = now
			seenAt = time.Now()
		} else if time.Since(seenAt) > l.timeout {
			end(errors.New("the receipts have stopped coming"))
		}
		c.warnf("%4.0fs  %d submitted, %d of %d delivered\n", time.Since(l.began).Seconds(), min(l.next.Load(), int64(l.messages)), seen, l.messages)
	}
}

func (l *load) submit(ctx context.Context, session *smpp.Session, end context.CancelCauseFunc) {
	window := make(chan struct{}, benchWindow)
	for ctx.Err() == nil {
		window <- struct{}{}
		i := l.next.Add(1) - 1
		if i >= int64(l.messages) {
			return
		}
		if l.rate > 0 {
			time.Sleep(time.Until(l.began.Add(time.Duration(i) * time.Second / time.Duration(l.rate))))
		}
		// Country code 999 is unassigned. The numbers are scattered as real ones are, which costs the index more.
		to := fmt.Sprintf("999%09d", i*387420489%1_000_000_000)
		sent := time.Now()
		err := session.Send(&smpp.SubmitSM{
			Source: smpp.Address{Addr: "15555550100"}, Dest: smpp.Address{Addr: to}, RegisteredDelivery: smpp.RegisterFinal,
			ShortMessage: []byte("Your code is " + to[6:] + ". It is valid for ten minutes. Do not share it with anyone."),
		}, func(r smpp.Result) {
			l.latencies[i] = uint32(time.Since(sent).Microseconds())
			if r.Err != nil {
				end(r.Err)
			}
			<-window
		})
		if err != nil {
			end(err)
		}
	}
}

func (l *load) latency(percentile int) time.Duration {
	slices.Sort(l.latencies)
	return (time.Duration(l.latencies[len(l.latencies)*percentile/100]) * time.Microsecond).Round(10 * time.Microsecond)
}
