package rig

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/smsgw/smsgw/smpp"
)

// Load binds, and submits until the gateway ends or stop is called.
func (l *Ledger) Load() (stop func()) {
	a := l.bind()
	var senders sync.WaitGroup
	for range 100 {
		senders.Go(func() {
			for a.Context().Err() == nil {
				l.submit(a.Session)
			}
		})
	}
	stop = func() { a.Close(); senders.Wait() }
	l.rig.T.Cleanup(stop)
	return stop
}

// Attend holds a bind to one node of a cluster until stop is called, and binds again whenever
// it is lost. Each of its senders submits, waits for the answer, and then rests.
func (l *Ledger) Attend(r *Rig, mode smpp.BindMode, senders int, rest time.Duration) (stop func()) {
	ctx, cancel := context.WithCancel(l.rig.T.Context())
	client := smpp.Client{Bind: smpp.Bind{SystemID: App, Password: Password, Mode: mode}, Handler: l.atApplication}
	client.Window = 1000
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			if s, err := client.Dial(ctx, r.SMPP); err == nil {
				context.AfterFunc(ctx, s.Close)
				for range senders {
					running.Go(func() {
						for ; s.Context().Err() == nil; time.Sleep(rest) {
							l.submit(s)
						}
					})
				}
				<-s.Context().Done()
			}
		}
	})
	stop = func() { cancel(); running.Wait() }
	l.rig.T.Cleanup(stop)
	return stop
}

// Next returns a number that no message has yet. A message with it as its text is counted at the carrier.
func (l *Ledger) Next() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.serial++
	return l.serial
}

// Forwarded returns how often the carrier has got the message with a number.
func (l *Ledger) Forwarded(n int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.forwarded[n]
}

func (l *Ledger) submit(s *smpp.Session) {
	n := l.Next()
	result := s.Call(context.Background(), SMS(fmt.Sprintf("447700900%03d", n%1000), strconv.Itoa(n)))
	if result.Outcome == smpp.Refused {
		time.Sleep(20 * time.Millisecond) // as a client that is told to try again
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if response, ok := result.Body.(*smpp.SubmitSMResp); ok && result.Err == nil {
		if _, twice := l.accepted[response.MessageID]; twice {
			l.rig.T.Errorf("the id %s was given twice", response.MessageID)
		}
		l.accepted[response.MessageID] = n
	} else if result.Outcome == smpp.Refused {
		l.refused[result.Status]++
		l.declined = append(l.declined, n)
	}
}
