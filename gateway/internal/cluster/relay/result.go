package relay

import (
	"errors"

	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// A result is what an engine reads of an [smpp.Result], in a form that can travel.
type result struct {
	Outcome   smpp.Outcome
	Status    smpp.Status
	MessageID string
	TimedOut  bool
	Malformed *smpp.BodyError

	Link *link.Result // in place of all those, from a supplier over HTTP
}

func resultOf(r smpp.Result) *result {
	packed := &result{Outcome: r.Outcome, Status: r.Status, TimedOut: errors.Is(r.Err, smpp.ErrTimeout)}
	packed.Malformed, _ = errors.AsType[*smpp.BodyError](r.Err)
	if response, ok := r.Body.(*smpp.SubmitSMResp); ok {
		packed.MessageID = response.MessageID
	}
	return packed
}

// unpack takes nil for a channel that broke first.
func (r *result) unpack() smpp.Result {
	switch {
	case r == nil:
		return smpp.Result{Outcome: smpp.InDoubt, Err: smpp.ErrClosed}
	case r.Outcome == smpp.Accepted:
		return smpp.Result{Outcome: r.Outcome, Body: &smpp.SubmitSMResp{MessageID: r.MessageID}}
	case r.Outcome == smpp.Refused:
		return smpp.Result{Outcome: r.Outcome, Status: r.Status, Err: &smpp.RefusedError{Status: r.Status}}
	case r.TimedOut:
		return smpp.Result{Outcome: r.Outcome, Err: smpp.ErrTimeout}
	case r.Malformed != nil:
		return smpp.Result{Outcome: r.Outcome, Err: r.Malformed}
	default:
		return smpp.Result{Outcome: r.Outcome, Err: smpp.ErrClosed}
	}
}
