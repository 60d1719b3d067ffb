package smppout

import (
	"errors"
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/smpp"
)

// A bindLink is a carrier's bind as the core sees it.
type bindLink struct {
	sender pdu.Sender
	shared pdu.SharedSender // the same, in a cluster
}

// NewLink returns the link that sends on a bind.
func NewLink(sender pdu.Sender) link.Link {
	shared, _ := sender.(pdu.SharedSender)
	return &bindLink{sender: sender, shared: shared}
}

func (l *bindLink) Location() link.Location {
	if l.shared == nil {
		return link.Location{}
	}
	return l.shared.Location()
}

func (*bindLink) Plan(m *timeline.Message, c *settings.Carrier, mayRecut bool) (timeline.Plan, error) {
	if !mayRecut {
		return pdu.PlanAsCut(m, c.Config)
	}
	return pdu.Plan(m, c.Config)
}

func (l *bindLink) Prepare(p link.Part) (link.Outgoing, error) {
	sm, err := pdu.Part(p.Message, p.Index, p.Carrier.Config, p.TLVs, p.Now)
	if err != nil {
		return nil, err
	}
	return &submit{link: l, sm: sm, carrier: p.Carrier.Config, rank: pdu.Rank(p.Message)}, nil
}

// A submit is a part that is ready to be written.
type submit struct {
	link    *bindLink
	sm      *smpp.SubmitSM
	carrier *config.Carrier
	rank    int
}

func (s *submit) Send(done func(link.Result)) {
	carrier := s.carrier
	answered := func(r smpp.Result) { done(resultOf(r, carrier)) }
	var err error
	if s.link.shared != nil {
		err = s.link.shared.SendRanked(s.sm, s.rank, answered)
	} else {
		err = s.link.sender.Send(s.sm, answered)
	}
	if err != nil {
		answered(smpp.Result{Outcome: smpp.NotSent, Err: err})
	}
}

// resultOf says in the core's terms how a submit_sm ended.
func resultOf(r smpp.Result, c *config.Carrier) link.Result {
	switch r.Outcome {
	case smpp.Accepted:
		accepted := link.Result{Outcome: link.Accepted}
		if response, ok := r.Body.(*smpp.SubmitSMResp); ok {
			accepted.CarrierID = strings.TrimSpace(response.MessageID)
		}
		return accepted
	case smpp.Refused:
		return link.Result{
			Outcome: link.Refused, About: causeOf(r.Status, c), Temporary: c.Retries(r.Status),
			Status: uint32(r.Status), Error: errorCode(r.Status), Reason: fmt.Sprintf("%v: %s", r.Status, r.Status.Meaning()),
		}
	case smpp.InDoubt:
		if errors.Is(r.Err, smpp.ErrTimeout) {
			return link.Result{Outcome: link.InDoubt, Reason: "the carrier did not answer in time"}
		}
		return link.Result{Outcome: link.InDoubt, LinkLost: true, Reason: "the link was lost before the carrier answered"}
	default:
		if bad, unwritable := errors.AsType[*smpp.BodyError](r.Err); unwritable {
			return link.Result{Outcome: link.NotSent, About: link.AboutMessage, Error: errorCode(bad.Status), Reason: bad.Reason}
		}
		return link.Result{Outcome: link.NotSent, LinkLost: !errors.Is(r.Err, smpp.ErrWindowFull), Reason: "the link closed before the part left"}
	}
}

// errorCode is what an application gets for a refused submit_sm: the status, in decimal.
func errorCode(s smpp.Status) string { return fmt.Sprintf("%03d", uint32(s)) }
