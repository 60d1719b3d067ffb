package relay

import (
	"github.com/smsgw/smsgw/gateway/internal/edge/httpout"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// A supplier's link is shared as a bind is: one node makes its requests, within one window for all journals.

// AttachSupplier offers a supplier's link to every journal. It returns the function that withdraws it.
func (s *Server) AttachSupplier(carrier string, number int, can httpout.Abilities, sender httpout.Sender) (detach func()) {
	return s.add(bindInfo{Carrier: carrier, Number: number, OverHTTP: true, Can: can}, func(r *sendRequest, done func(*result)) error {
		if r.Message == nil {
			return smpp.ErrClosed // the journal's node is of a version that takes it for a bind
		}
		sender.Submit(r.Message, r.Rank, func(ended link.Result) { done(&result{Link: &ended}) })
		return nil
	})
}

// Submit implements [httpout.Sender].
func (r *remoteBind) Submit(m *httpout.Message, rank int, done func(link.Result)) {
	request := &sendRequest{Bind: r.info.ID, Rank: rank, Message: m}
	if !r.client.channel.send(message{Send: request}, func(reply message) { done(reply.Result.ofSupplier()) }) {
		done((&result{Outcome: smpp.NotSent}).ofSupplier())
	}
}

// ofSupplier takes nil for a channel that broke first.
func (r *result) ofSupplier() link.Result {
	switch {
	case r == nil:
		return link.Result{Outcome: link.InDoubt, LinkLost: true, Reason: "the node that held the link was lost before the carrier answered"}
	case r.Link == nil:
		return link.Result{Outcome: link.NotSent, LinkLost: true, Reason: "the link closed before the request left"}
	default:
		return *r.Link
	}
}
