// Package relay lets every journal of a cluster use every node's binds.
//
// A node's binds are on its [Server]. Each journal has a [Client] to each server, over
// which it hears of the binds, sends on them, and is offered what carriers deliver.
// Nothing here is durable. When a channel breaks, the parts on it are in doubt, and
// what a carrier delivered has not been acknowledged.
package relay

import (
	"bufio"
	"encoding/gob"
	"net"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/edge/httpout"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// A message is what a channel carries, with one of its parts set. Nodes of different
// versions exchange messages as gobs, so fields may be added but keep their names.
type message struct {
	Call  uint64 // if it wants an answer
	Reply uint64 // if it is one

	Hello  uint16 // from a journal, first: its number
	Send   *sendRequest
	Bind   *bindInfo // from a server, whenever a bind changes
	Offer  *offer
	Result *result
	Claim  *link.Claim
}

type bindInfo struct {
	ID               uint64
	Carrier, Account string // one of them
	Number           int
	TLVs, Busy, Gone bool

	OverHTTP bool // it is a supplier's link
	Can      httpout.Abilities
}

type sendRequest struct {
	Bind    uint64
	Rank    int
	Submit  *smpp.SubmitSM
	Deliver *smpp.DeliverSM
	Message *httpout.Message
}

type offer struct {
	Carrier string
	PDU     smpp.DeliverSM
	Terms   link.Terms
}

// A channel carries messages in order. Its queue is bounded by the windows at its two ends.
type channel struct {
	mu        sync.Mutex
	queue     []message
	calls     map[uint64]func(message)
	serial    uint64
	owed      int // calls of the other end that have not been answered
	finishing bool
	closed    bool
	changed   sync.Cond
}

func newChannel() *channel {
	ch := &channel{calls: make(map[uint64]func(message))}
	ch.changed.L = &ch.mu
	return ch
}

// send never blocks. Unless it reports false, answer gets the reply, or an empty message if the channel breaks first.
func (ch *channel) send(m message, answer func(message)) bool {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if ch.closed {
		return false
	}
	if answer != nil {
		ch.serial++
		m.Call, ch.calls[ch.serial] = ch.serial, answer
	}
	if m.Reply != 0 {
		ch.owed--
	}
	ch.queue = append(ch.queue, m)
	ch.changed.Signal()
	return true
}

// take waits for messages, and returns none once the channel is closed or has finished.
func (ch *channel) take(spare []message) []message {
	clear(spare)
	ch.mu.Lock()
	defer ch.mu.Unlock()
	for len(ch.queue) == 0 && !ch.closed && (!ch.finishing || ch.owed > 0) {
		ch.changed.Wait()
	}
	if ch.closed || len(ch.queue) == 0 {
		return nil
	}
	spare, ch.queue = ch.queue, spare[:0]
	return spare
}

// receive passes replies to their callers, and other messages to handle.
func (ch *channel) receive(messages []message, handle func(message)) {
	for _, m := range messages {
		if m.Reply == 0 {
			if m.Call != 0 {
				ch.mu.Lock()
				ch.owed++
				ch.mu.Unlock()
			}
			handle(m)
			continue
		}
		ch.mu.Lock()
		answer := ch.calls[m.Reply]
		delete(ch.calls, m.Reply)
		ch.mu.Unlock()
		if answer != nil {
			answer(m)
		}
	}
}

// finish ends the channel once every call of the other end has been answered, and the answers have left.
func (ch *channel) finish() {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	ch.finishing = true
	ch.changed.Signal()
}

func (ch *channel) close() {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	ch.closed = true
	ch.changed.Signal()
}

func (ch *channel) isOpen() bool {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	return !ch.closed
}

// failCalls ends the calls on a closed channel that nothing reads any more.
func (ch *channel) failCalls() {
	for _, answer := range ch.calls {
		answer(message{})
	}
}

// runOver runs the channel on a connection until either closes.
func (ch *channel) runOver(conn net.Conn, handle func(message)) {
	var writer sync.WaitGroup
	writer.Go(func() {
		defer func() { _ = conn.Close() }() // that ends the reader too
		encoder := gob.NewEncoder(conn)
		for messages := ch.take(nil); messages != nil && encoder.Encode(messages) == nil; {
			messages = ch.take(messages)
		}
	})
	for decoder := gob.NewDecoder(bufio.NewReaderSize(conn, 64<<10)); ; {
		var messages []message
		if decoder.Decode(&messages) != nil {
			break
		}
		ch.receive(messages, handle)
	}
	ch.close()
	_ = conn.Close()
	writer.Wait()
}

// runAgainst runs the channel against another in this process until either closes.
func (ch *channel) runAgainst(other *channel, handle func(message)) {
	for messages := other.take(nil); messages != nil; messages = other.take(messages) {
		ch.receive(messages, handle)
	}
	ch.close()
}
