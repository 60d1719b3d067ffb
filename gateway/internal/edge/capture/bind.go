package capture

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// dropWithin is how long a bind that is dropped has to finish what is in flight.
const dropWithin = 5 * time.Second

// Bind is the capture of one connection.
type Bind struct {
	ID          uint64
	store       *Store
	side        *side
	local, peer netip.AddrPort
	opened      time.Time
	http        *exchanges // nil but for a supplier over HTTP; guarded by mu

	mu              sync.Mutex
	session         *smpp.Session // nil once it has ended, after which bound, pdus and size stay as they are
	name, mode      string
	admitted, bound bool
	closed          time.Time
	reason          string
	refusal         string // why the gateway refuses its login, which the peer is not told
	pdus            uint64
	size            int
	log             log
}

// Connection describes a capture.
type Connection struct {
	ID       uint64    `json:"id" doc:"It is not used again, even after a restart. In a cluster, the last four digits give its node's journal."`
	Node     string    `json:"node,omitempty" doc:"In a cluster: the one that has it."`
	Side     string    `json:"side" enum:"application,carrier"`
	Name     string    `json:"name" doc:"The account or the carrier. Empty if the peer named no account that exists."`
	Mode     string    `json:"mode,omitempty"`
	OverHTTP bool      `json:"over_http,omitempty" doc:"It stands for all of one node's HTTP with a supplier. Its PDUs are requests and answers."`
	Peer     string    `json:"peer"`
	State    string    `json:"state" enum:"binding,bound,closed,refused" doc:"Refused is closed without ever having been bound."`
	OpenedAt time.Time `json:"opened_at"`
	ClosedAt time.Time `json:"closed_at,omitzero"`
	Reason   string    `json:"reason,omitempty" doc:"Why it ended."`
	PDUs     uint64    `json:"pdus" doc:"All that passed; only the latest are kept."`
}

func endOf(address net.Addr) netip.AddrPort {
	end, _ := netip.ParseAddrPort(address.String()) // a pipe has none
	return netip.AddrPortFrom(end.Addr().Unmap(), end.Port())
}

// Tap is the connection's [smpp.Tap].
func (b *Bind) Tap(pdus []byte, sent bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.session == nil {
		return
	}
	// The monotonic clock keeps the order when the time of day is set.
	at := time.Since(b.opened)
	hide := b.hidesText()
	for len(pdus) > 0 {
		frame := pdus[:binary.BigEndian.Uint32(pdus)]
		pdus, b.pdus = pdus[len(frame):], b.pdus+1
		switch command := commandOf(frame); {
		case command&^responseBit == smpp.CmdEnquireLink && len(frame) == headerLength:
			b.log.addKeepalive(at, sent, frame)
		case isLogin(command &^ responseBit):
			b.login(at, sent, frame)
		case hide:
			b.log.add(at, sent, frame, &b.side.borrowed).hideText()
		default:
			b.log.add(at, sent, frame, &b.side.borrowed)
		}
	}
}

// hidesText is true where the text may be of an account that drops it. On a
// carrier's bind, or before a login, a PDU does not show whose it is.
func (b *Bind) hidesText() bool {
	drops := b.store.policy.Load().dropsText
	return len(drops) > 0 && (!b.admitted || drops[b.name])
}

// login keeps a bind, an outbind or a bind's response, and learns from it how the connection stands.
func (b *Bind) login(at time.Duration, sent bool, frame []byte) {
	command := commandOf(frame)
	status := smpp.Status(binary.BigEndian.Uint32(frame[8:]))
	opening := !b.bound
	switch {
	case !command.IsResponse():
		// A name that no account has is often a password in the wrong field.
		name, _, _ := bytes.Cut(frame[headerLength:], []byte{0})
		_, isAccount := b.store.policy.Load().accounts[string(name)]
		isAccount = isAccount && b.side == &b.store.applications
		if isAccount && !b.admitted {
			b.name = string(name)
		}
		frame = withoutPassword(frame, sent || isAccount)
		if opening && command != smpp.CmdOutbind {
			b.mode = strings.TrimPrefix(command.String(), "bind_")
		}
	case !opening || sent != (b.side == &b.store.applications): // only the server's word counts
	case status == smpp.StatusOK:
		b.bound, b.reason = true, ""
	default:
		b.reason = fmt.Sprintf("the bind was refused with %v (%s)", status, cmp.Or(b.refusal, status.Meaning()))
	}
	if !opening || !b.log.addOpening(at, sent, frame) {
		b.log.add(at, sent, frame, &b.side.borrowed)
	}
}

func (b *Bind) close(cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	reason := strings.TrimPrefix(cause.Error(), "smpp: ")
	if errors.Is(cause, io.EOF) {
		reason = "the peer closed the connection"
	}
	b.session = nil
	b.closed = time.Now()
	b.reason = cmp.Or(b.reason, reason)
	b.size = b.log.size()
	b.side.borrowed.Add(-b.log.borrowed)
}

// Drop unbinds and closes the connection, and reports whether it was open.
func (b *Bind) Drop(ctx context.Context) bool {
	b.mu.Lock()
	session := b.session
	open := session != nil && session.Context().Err() == nil
	if open {
		b.reason = "an operator dropped it"
	}
	b.mu.Unlock()
	if open {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropWithin)
		defer cancel()
		_ = session.Unbind(ctx) // it is closed either way
		b.store.end(session, b)
	}
	return open
}

// Describe returns how the connection stands.
func (b *Bind) Describe() Connection {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := Connection{ID: b.ID, Side: b.side.name, Name: timeline.Readable(b.name), Mode: b.mode, Peer: b.peer.String(), OpenedAt: b.opened.UTC(), PDUs: b.pdus}
	switch {
	case b.OverHTTP():
		b.describeHTTP(&c)
	case b.session != nil && b.bound:
		c.State = "bound"
	case b.session != nil:
		c.State = "binding"
	case b.bound:
		c.State = "closed"
		c.ClosedAt = b.closed.UTC()
		c.Reason = b.reason
	default:
		c.State = "refused"
		c.ClosedAt = b.closed.UTC()
		c.Reason = b.reason
	}
	return c
}

// records returns a copy of what is kept, oldest first.
func (b *Bind) records(hideText bool) []record {
	b.mu.Lock()
	octets := slices.Concat(b.log.opening, b.log.old, b.log.young, b.log.keepalives)
	b.mu.Unlock()
	records := slices.Collect(each(octets))
	slices.SortStableFunc(records, func(x, y record) int { return cmp.Compare(x.at(), y.at()) })
	for _, r := range records {
		if hideText {
			r.hideText()
		}
	}
	return records
}
