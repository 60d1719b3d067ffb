package e2e

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

const pipelineWindow, pipelineDelay = 1000, 3 * time.Second

// A pipeline plays both ends of [BenchmarkBacklog]. Messages pass in order and all
// about one follows from its number, so it keeps only how many have passed each point.
type pipeline struct {
	b   *testing.B
	rig *rig.Rig

	accepted, taken, receipted, notified atomic.Int64

	delivered atomic.Int64 // what had been taken pipelineDelay ago
	reporting atomic.Bool  // otherwise the carrier withholds its receipts
}

func newPipeline(b *testing.B, r *rig.Rig) *pipeline {
	p := &pipeline{b: b, rig: r}
	r.Carrier.Handle(func(s *rig.Submit) { s.Accept(scatteredID(s.SubmitSM)); p.taken.Add(1) })
	go func() {
		for ; b.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			taken := p.taken.Load()
			time.AfterFunc(pipelineDelay, func() { p.delivered.Store(taken) })
		}
	}()
	go func() {
		for ; b.Context().Err() == nil; time.Sleep(time.Millisecond) {
			if binds := r.Carrier.Binds(); len(binds) > 0 {
				due := func(i int64) bool { return i < p.delivered.Load() && p.reporting.Load() }
				p.pump(binds[0].Session, &p.receipted, due, func(i int64) smpp.Body {
					m := numbered(i)
					return sim.Receipt(m, scatteredID(m), smpp.StateDelivered, 0)
				})
			}
		}
	}()
	return p
}

// numbered returns a one-time code. Numbers and ids are scattered as real ones are, which costs the index more.
func numbered(i int64) *smpp.SubmitSM {
	to := fmt.Sprintf("999%09d", i*387420489%1_000_000_000)
	return &smpp.SubmitSM{
		Source: smpp.Address{Addr: rig.Number}, Dest: smpp.Address{Addr: to}, RegisteredDelivery: smpp.RegisterFinal,
		ShortMessage: []byte("Your code is " + to[6:] + ". It is valid for ten minutes. Do not share it with anyone."),
	}
}

func scatteredID(m *smpp.SubmitSM) string {
	return strconv.FormatUint(xxhash.Sum64String(m.Dest.Addr), 16)
}

// pump sends the next requests for as long as they are due, and waits for their answers.
func (p *pipeline) pump(s *smpp.Session, answered *atomic.Int64, due func(int64) bool, request func(int64) smpp.Body) {
	window := make(chan struct{}, pipelineWindow)
	done := func(r smpp.Result) {
		if r.Err == nil {
			answered.Add(1)
		} else if p.b.Context().Err() == nil {
			p.b.Error(r.Err)
		}
		<-window
	}
	for i := answered.Load(); due(i) && s.Context().Err() == nil; i++ {
		window <- struct{}{}
		if err := s.Send(request(i), done); err != nil {
			done(smpp.Result{Err: err})
		}
	}
	for range cap(window) {
		window <- struct{}{}
	}
}

// submit returns once that many messages have been accepted in all.
func (p *pipeline) submit(total int64) {
	app, err := p.rig.Dial(p.rig.SMPP, smpp.Client{Bind: smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter}})
	if err != nil {
		p.b.Error(err)
		return
	}
	p.pump(app.Session, &p.accepted, func(i int64) bool { return i < total }, func(i int64) smpp.Body { return numbered(i) })
}

// listen binds a receiver for receipts.
func (p *pipeline) listen() *rig.Application {
	app, err := p.rig.Dial(p.rig.SMPP, smpp.Client{
		Bind:    smpp.Bind{SystemID: rig.App, Mode: smpp.Receiver},
		Handler: func(r *smpp.Request) { r.Reply(nil); p.notified.Add(1) },
	})
	rig.Must(p.b, err)
	return app
}
