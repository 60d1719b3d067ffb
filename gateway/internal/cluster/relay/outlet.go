package relay

import (
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/smpp"
)

// An outlet shares one bind's window among the journals. Each may have a whole
// window under way, and what does not fit waits here by rank.
type outlet struct {
	bind   bind // guarded by the board's lock
	sender engine.Sender
	leased func() bool

	mu           sync.Mutex
	waiting      [engine.Ranks][]job
	window, used int
	own, mostOwn int // jobs of this node's journals: now, and at most since it was last asked
	closed       bool
}

type job struct {
	port *port
	call uint64
	*send
}

func (j job) answer(r smpp.Result) { j.port.line.put(note{Reply: j.call, Result: resultOf(r)}, nil) }

func (j job) body() smpp.Body {
	if j.Submit != nil {
		return j.Submit
	}
	return j.Deliver
}

// enqueue takes a nil outlet, for a bind that has just gone.
func (o *outlet) enqueue(j job) {
	if o == nil || (j.Submit == nil && j.Deliver == nil) {
		j.answer(smpp.Result{Outcome: smpp.NotSent})
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if j.port.near {
		o.own++
		o.mostOwn = max(o.mostOwn, o.own)
	}
	rank := min(max(j.Rank, 0), engine.Ranks-1)
	o.waiting[rank] = append(o.waiting[rank], j)
	o.pump()
}

// pump sends what there is room for. The caller holds the lock.
func (o *outlet) pump() {
	for rank := engine.Ranks - 1; rank >= 0; rank-- {
		for len(o.waiting[rank]) > 0 && (o.used < o.window || o.closed) {
			j := o.waiting[rank][0]
			o.waiting[rank][0], o.waiting[rank] = job{}, o.waiting[rank][1:]
			err := smpp.ErrClosed
			if o.used++; !o.closed && j.port.line.open() && o.leased() {
				err = o.sender.Send(j.body(), func(r smpp.Result) { o.ended(j, r) })
			}
			if err != nil {
				o.free(j, smpp.Result{Outcome: smpp.NotSent, Err: err})
			}
		}
	}
}

func (o *outlet) free(j job, r smpp.Result) {
	if o.used--; j.port.near {
		o.own--
	}
	j.answer(r)
}

func (o *outlet) ended(j job, r smpp.Result) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.free(j, r)
	o.pump()
}

func (o *outlet) resize(window int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.window = window
	o.pump()
}

func (o *outlet) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.pump()
}

// wasBusy reports whether this node's journals have come near to filling the window since it was last called.
func (o *outlet) wasBusy() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	most := o.mostOwn
	o.mostOwn = o.own
	return 4*most >= 3*o.window
}
