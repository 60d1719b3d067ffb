package smppin

import (
	"cmp"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/smpp"
)

// maxMulti bounds a submit_multi's destinations times its size, since each gets
// a copy and all copies go into one frame. It allows 255 destinations 50 parts each.
const maxMulti = 2 << 20

func (b *bind) handle(r *smpp.Request) {
	if b.user.Key != nil {
		if status := b.checkKey(r.Body); status != smpp.StatusOK {
			r.Refuse(status)
			return
		}
	}
	switch body := r.Body.(type) {
	case *smpp.SubmitSM:
		b.submit(r, body)
	case *smpp.DataSM:
		b.submit(r, body.AsSubmit())
	case *smpp.SubmitMulti:
		b.submitMulti(r, body)
	case *smpp.QuerySM:
		b.inquire(r, Inquiry{Query: body})
	case *smpp.CancelSM:
		b.inquire(r, Inquiry{Cancel: body})
	case *smpp.ReplaceSM:
		b.inquire(r, Inquiry{Replace: body})
	default:
		r.Refuse(smpp.StatusInvalidCommand)
	}
}

func (b *bind) read(m *smpp.SubmitSM) (s admit.Message) {
	account := b.account.Load()
	s.Envelope, s.Refusal = pdu.ReadSubmit(m, pdu.Alphabets{Zero: account.Alphabet, One: account.DataCoding1}, time.Now())
	numbers := number.ReaderFor(account)
	s.From = numbers.Sender(timeline.Address(m.Source))
	s.To = numbers.Recipient(timeline.Address(m.Dest))
	s.Carrier, _ = m.TLVs.Text(pdu.TagCarrier)
	s.Escalation, _ = m.TLVs.Text(pdu.TagEscalation)
	node, _ := m.TLVs.Text(pdu.TagNode)
	s.Node = cmp.Or(node, b.node)
	return s
}

func (b *bind) inquire(r *smpp.Request, q Inquiry) {
	account := b.account.Load()
	q.Account = b.login.Name
	q.Alphabet, q.DataCoding1 = account.Alphabet, account.DataCoding1
	b.server.core.Inquire(b.session.Context(), q, func(a Answer) {
		switch {
		case a.Reason != "":
			r.RefuseWith(a.Status, a.Reason)
		case a.Status != smpp.StatusOK:
			r.Refuse(a.Status)
		case a.State != nil:
			r.Reply(a.State)
		default:
			r.Reply(nil)
		}
	})
}

func (b *bind) submit(r *smpp.Request, m *smpp.SubmitSM) {
	request := []admit.Message{b.read(m)}
	// Once we answer, the application forgets the message, so the write comes first.
	b.server.core.Submit(b.login.Name, request, func(err error) {
		switch s := &request[0]; {
		case err != nil:
			r.Refuse(smpp.StatusQueueFull)
		case s.Refusal != nil:
			r.Refuse(pdu.Status(s.Refusal.Code))
		case r.Body.Command() == smpp.CmdDataSM:
			r.Reply(&smpp.DataSMResp{MessageID: s.ID.Segment(s.Seq)})
		default:
			r.Reply(&smpp.SubmitSMResp{MessageID: s.ID.Segment(s.Seq)})
		}
	})
}

// submitMulti makes a message for each destination. They share the id of the
// first, which their receipts carry too, since the response has room for only one.
func (b *bind) submitMulti(r *smpp.Request, m *smpp.SubmitMulti) {
	if len(m.Dests) == 0 {
		r.Refuse(smpp.StatusInvalidDestCount)
		return
	}
	request := make([]admit.Message, len(m.Dests))
	common := b.read(&m.Message)
	if size := len(common.Content.Header) + len(common.Content.Data) + len(common.TLVs); size*len(m.Dests) > maxMulti && common.Refusal == nil {
		common.Refusal = refusal.New(refusal.InvalidRecipients, "its size times its destinations is over 2 MiB; name fewer at a time")
	}
	for i, dest := range m.Dests {
		request[i] = common
		request[i].Envelope = new(*common.Envelope)
		request[i].To = number.ReaderFor(b.account.Load()).Recipient(timeline.Address(dest.Address))
		if dest.IsList {
			request[i].Refusal = refusal.New(refusal.DistributionList, "the gateway has no distribution lists")
		}
	}
	b.server.core.Submit(b.login.Name, request, func(err error) {
		if err != nil {
			r.Refuse(smpp.StatusQueueFull)
			return
		}
		response := new(smpp.SubmitMultiResp)
		for i, s := range request {
			if s.Refusal != nil {
				response.Unsuccessful = append(response.Unsuccessful, smpp.Unsuccessful{Dest: m.Dests[i].Address, Status: pdu.Status(s.Refusal.Code)})
			} else if response.MessageID == "" {
				response.MessageID = cmp.Or(s.Group, s.ID).Segment(s.Seq)
			}
		}
		if response.MessageID == "" {
			r.Refuse(pdu.Status(request[0].Refusal.Code))
		} else {
			r.Reply(response)
		}
	})
}
