package relay

import (
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
)

// A sharedBind shares one bind's window among the journals. Each may have a whole
// window under way, and what does not fit waits here by rank.
type sharedBind struct {
	info   bindInfo // guarded by the server's lock
	send   sendFunc
	leased func() bool

	mu           sync.Mutex
	waiting      [pdu.Ranks][]job
	window, used int
	own, mostOwn int // jobs of this node's journals: now, and at most since it was last asked
	closed       bool
}

type job struct {
	client *clientConn
	call   uint64
	*sendRequest
}

func (j job) answer(r *result) { j.client.channel.send(message{Reply: j.call, Result: r}, nil) }

// A sendFunc puts a request on a bind. Unless it returns an error, it calls done later, and not itself.
type sendFunc func(r *sendRequest, done func(*result)) error

func sendPDUs(sender pdu.Sender) sendFunc {
	return func(r *sendRequest, done func(*result)) error {
		answered := func(ended smpp.Result) { done(resultOf(ended)) }
		switch {
		case r.Submit != nil:
			return sender.Send(r.Submit, answered)
		case r.Deliver != nil:
			return sender.Send(r.Deliver, answered)
		default:
			return smpp.ErrClosed
		}
	}
}

// enqueue takes a nil receiver, for a bind that has just gone.
func (b *sharedBind) enqueue(j job) {
	if b == nil {
		j.answer(&result{Outcome: smpp.NotSent})
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if j.client.local {
		b.own++
		b.mostOwn = max(b.mostOwn, b.own)
	}
	rank := min(max(j.Rank, 0), pdu.Ranks-1)
	b.waiting[rank] = append(b.waiting[rank], j)
	b.sendWaiting()
}

// sendWaiting sends what there is room for. The caller holds the lock.
func (b *sharedBind) sendWaiting() {
	for rank := pdu.Ranks - 1; rank >= 0; rank-- {
		for len(b.waiting[rank]) > 0 && (b.used < b.window || b.closed) {
			j := b.waiting[rank][0]
			b.waiting[rank][0], b.waiting[rank] = job{}, b.waiting[rank][1:]
			err := smpp.ErrClosed
			b.used++
			if !b.closed && j.client.channel.isOpen() && b.leased() {
				err = b.send(j.sendRequest, func(r *result) { b.onResult(j, r) })
			}
			if err != nil {
				b.release(j, resultOf(smpp.Result{Outcome: smpp.NotSent, Err: err}))
			}
		}
	}
}

func (b *sharedBind) release(j job, r *result) {
	b.used--
	if j.client.local {
		b.own--
	}
	j.answer(r)
}

func (b *sharedBind) onResult(j job, r *result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.release(j, r)
	b.sendWaiting()
}

func (b *sharedBind) resize(window int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.window = window
	b.sendWaiting()
}

func (b *sharedBind) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.sendWaiting()
}

// wasBusy reports whether this node's journals have come near to filling the window since it was last called.
func (b *sharedBind) wasBusy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	most := b.mostOwn
	b.mostOwn = b.own
	return 4*most >= 3*b.window
}
