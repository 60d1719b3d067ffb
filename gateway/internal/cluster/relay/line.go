// Package relay lets every journal of a cluster use every node's binds.
//
// A node's binds are on its [Board]. Each journal has a [Tether] to each board, over
// which it hears of the binds, sends on them, and is offered what carriers deliver.
// Nothing here is durable. When a line breaks, the parts on it are in doubt, and
// what a carrier delivered has not been acknowledged.
package relay

import (
	"bufio"
	"encoding/gob"
	"net"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/smpp"
)

// A note is one message on a line, with one of its parts set. Nodes of different
// versions exchange notes as gobs, so fields may be added but keep their names.
type note struct {
	Call  uint64 // if it wants an answer
	Reply uint64 // if it is one

	Hello  uint16 // from a journal, first: its number
	Send   *send
	Bind   *bind // from a board, whenever a bind changes
	Offer  *offer
	Result *result
	Claim  *engine.Claim
}

type bind struct {
	ID               uint64
	Carrier, Account string // one of them
	Number           int
	TLVs, Busy, Gone bool
}

type send struct {
	Bind    uint64
	Rank    int
	Submit  *smpp.SubmitSM
	Deliver *smpp.DeliverSM
}

type offer struct {
	Carrier string
	PDU     smpp.DeliverSM
	Terms   engine.Terms
}

// A line carries notes in order. Its queue is bounded by the windows at its two ends.
type line struct {
	mu      sync.Mutex
	queue   []note
	calls   map[uint64]func(note)
	serial  uint64
	closed  bool
	changed sync.Cond
}

func newLine() *line {
	l := &line{calls: make(map[uint64]func(note))}
	l.changed.L = &l.mu
	return l
}

// put never blocks. Unless it reports false, answer gets the reply, or an empty note if the line breaks first.
func (l *line) put(n note, answer func(note)) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return false
	}
	if answer != nil {
		l.serial++
		n.Call, l.calls[l.serial] = l.serial, answer
	}
	l.queue = append(l.queue, n)
	l.changed.Signal()
	return true
}

// take waits for notes, and returns none once the line is closed.
func (l *line) take(spare []note) []note {
	clear(spare)
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queue) == 0 && !l.closed {
		l.changed.Wait()
	}
	if l.closed {
		return nil
	}
	spare, l.queue = l.queue, spare[:0]
	return spare
}

// receive passes replies to their callers, and other notes to handle.
func (l *line) receive(notes []note, handle func(note)) {
	for _, n := range notes {
		if n.Reply == 0 {
			handle(n)
			continue
		}
		l.mu.Lock()
		answer := l.calls[n.Reply]
		delete(l.calls, n.Reply)
		l.mu.Unlock()
		if answer != nil {
			answer(n)
		}
	}
}

func (l *line) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.changed.Signal()
}

func (l *line) open() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.closed
}

// abandon ends the calls on a closed line that nothing reads any more.
func (l *line) abandon() {
	for _, answer := range l.calls {
		answer(note{})
	}
}

// over runs the line on a connection until either closes.
func (l *line) over(conn net.Conn, handle func(note)) {
	var writer sync.WaitGroup
	writer.Go(func() {
		defer func() { _ = conn.Close() }() // that ends the reader too
		encoder := gob.NewEncoder(conn)
		for notes := l.take(nil); notes != nil && encoder.Encode(notes) == nil; {
			notes = l.take(notes)
		}
	})
	for decoder := gob.NewDecoder(bufio.NewReaderSize(conn, 64<<10)); ; {
		var notes []note
		if decoder.Decode(&notes) != nil {
			break
		}
		l.receive(notes, handle)
	}
	l.close()
	_ = conn.Close()
	writer.Wait()
}

// from runs the line against another in this process until either closes.
func (l *line) from(other *line, handle func(note)) {
	for notes := other.take(nil); notes != nil; notes = other.take(notes) {
		l.receive(notes, handle)
	}
	l.close()
}
