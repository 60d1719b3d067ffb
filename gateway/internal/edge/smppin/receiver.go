package smppin

import (
	"errors"
	"fmt"
	"sync"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/report/conceal"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// A receiver is an application's bind as the core sees it.
type receiver struct {
	sender pdu.Sender
	tlvs   bool
}

// NewReceiver returns what sends notices on a bind. tlvs is false for SMPP 3.3.
func NewReceiver(sender pdu.Sender, tlvs bool) link.Receiver {
	return &receiver{sender: sender, tlvs: tlvs}
}

func (r *receiver) Location() link.Location {
	if shared, ok := r.sender.(pdu.SharedSender); ok {
		return shared.Location()
	}
	return link.Location{}
}

func (r *receiver) Prepare(m *timeline.Message, n *timeline.Notice, a *settings.Account) (link.Outgoing, int) {
	peer := pdu.Peer{Style: text.Style{Zero: a.Config.Alphabet, Method: a.Config.LongMessages}, TLVs: r.tlvs}
	if !r.tlvs && peer.Style.Method > text.UDH16 {
		peer.Style.Method = text.UDH8
	}
	if a.Config.HideCarriers {
		m = conceal.Record(m)
		n = new(conceal.Notice(n))
	}
	pdus := pdu.Notice(m, n, peer)
	return &notice{sender: r.sender, pdus: pdus, left: len(pdus), result: link.Result{Outcome: link.Accepted}}, len(pdus)
}

// A notice is one PDU, or the parts of a long message. It has failed if any of them has.
type notice struct {
	sender pdu.Sender
	pdus   []*smpp.DeliverSM
	done   func(link.Result)

	mu     sync.Mutex
	left   int
	result link.Result
}

func (n *notice) Send(done func(link.Result)) {
	n.done = done
	for _, sm := range n.pdus {
		if err := n.sender.Send(sm, n.answered); err != nil {
			n.answered(smpp.Result{Outcome: smpp.NotSent, Err: err})
		}
	}
}

func (n *notice) answered(r smpp.Result) {
	n.mu.Lock()
	if r.Outcome != smpp.Accepted {
		n.result = failureOf(r)
	}
	n.left--
	last := n.left == 0
	n.mu.Unlock()
	if last {
		n.done(n.result)
	}
}

// failureOf says in the core's terms why a deliver_sm was not taken.
func failureOf(r smpp.Result) link.Result {
	switch _, unwritable := errors.AsType[*smpp.BodyError](r.Err); {
	case r.Outcome == smpp.Refused:
		return link.Result{Outcome: link.Refused, Status: uint32(r.Status), Reason: fmt.Sprintf("the application answered %v", r.Status)}
	case unwritable:
		return link.Result{Outcome: link.NotSent, About: link.AboutMessage, Reason: r.Err.Error()}
	case errors.Is(r.Err, smpp.ErrTimeout):
		return link.Result{Outcome: link.InDoubt, Reason: r.Err.Error()}
	default:
		return link.Result{Outcome: link.InDoubt, LinkLost: true}
	}
}
