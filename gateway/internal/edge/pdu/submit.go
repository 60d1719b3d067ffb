package pdu

import (
	"fmt"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// The TLVs with which an application names a message's carrier, its escalation policy, and the node that must send it.
const (
	TagCarrier    smpp.Tag = 0x3F01
	TagEscalation smpp.Tag = 0x3F02
	TagNode       smpp.Tag = 0x3F03
)

// MaxTLVs bounds the optional parameters that an application may submit.
const MaxTLVs = 16 << 10

// ReadSubmit reads an application's message. Even with a refusal it returns as much as it could read.
func ReadSubmit(m *smpp.SubmitSM, alphabets Alphabets, now time.Time) (*timeline.Envelope, *refusal.Refusal) {
	e, c, err := read(m, alphabets)
	e.Priority = m.PriorityFlag
	e.Wishes = readWishes(m.RegisteredDelivery)
	e.ReplaceIfPresent = m.ReplaceIfPresent == 1
	_, hasPayload := m.TLVs.Get(smpp.TagMessagePayload)
	switch {
	case err != nil:
		return e, refusal.New(refusal.InvalidHeader, "esm_class announces a header, but "+err.Error())
	case hasPayload && len(m.ShortMessage) > 0:
		return e, refusal.New(refusal.TwoTexts, "it has both short_message and message_payload; use one")
	case m.PriorityFlag > 3:
		return e, refusal.New(refusal.InvalidPriority, "priority_flag is above 3")
	case m.DefaultMsgID != 0 && len(c.Data) == 0:
		return e, refusal.New(refusal.PredefinedMessage, "the gateway has no predefined messages")
	case len(e.TLVs) > MaxTLVs:
		return e, refusal.New(refusal.TLVsTooLong, "its optional parameters are longer than 16 KiB")
	case len(e.From.Addr) > number.MaxSender:
		return e, refusal.New(refusal.InvalidSender, "the sender is longer than 20 characters")
	case e.Total > 0 && !fitsAsSubmitted(m, c):
		return e, content.SegmentTooLong()
	}
	if refused := content.CountParts(e); refused != nil {
		return e, refused
	}
	return e, ReadTimes(e, m.ScheduleDeliveryTime, m.ValidityPeriod, now)
}

// fitsAsSubmitted reports whether a segment is no longer than one SMS. What conversion would add does not count:
// neither escape sequences for Latin-1, nor a header in place of the sar_ TLVs.
func fitsAsSubmitted(m *smpp.SubmitSM, c text.Content) bool {
	if c.Alphabet == text.Latin1 || c.Alphabet == text.ASCII {
		c.Alphabet = text.GSM // a septet for each octet
	}
	if _, bySAR := m.TLVs.Get(smpp.TagSARSegmentSeqnum); bySAR {
		return c.FitsSMS()
	}
	return c.FitsPart(text.UDH8)
}

// ReadTimes sets a message's delivery time and validity from those that are given.
func ReadTimes(e *timeline.Envelope, schedule, validity string, now time.Time) *refusal.Refusal {
	sendAt, err := smpp.ParseTime(schedule, now)
	if err != nil {
		return refusal.New(refusal.InvalidSchedule, fmt.Sprintf("schedule_delivery_time: %v", err))
	}
	expires, err := smpp.ParseTime(validity, now)
	if err != nil {
		return refusal.New(refusal.InvalidValidity, fmt.Sprintf("validity_period: %v", err))
	}
	if expires.Equal(now) { // a relative period of zero asks for the default
		expires = time.Time{}
	}
	return request.SetTimes(e, sendAt, expires, now)
}

// readWishes reads registered_delivery. Its reserved value 3 is taken to mean both outcomes, as its senders intend.
func readWishes(registered byte) (w timeline.Wishes) {
	if registered&smpp.RegisterFinal != 0 {
		w = timeline.WantSuccess
	}
	if registered&smpp.RegisterFinalMask != 0 {
		w |= timeline.WantFailure
	}
	return w | timeline.Wishes(registered)&extraWishes
}

// extraWishes have the same bits in registered_delivery.
const extraWishes = timeline.WantDeliveryAck | timeline.WantUserAck | timeline.WantIntermediate

// ReadReplace applies a replace_sm to a message. It has no data_coding or
// esm_class of its own, so its text is read with those of the original.
func ReadReplace(e *timeline.Envelope, m *smpp.ReplaceSM, alphabets Alphabets, now time.Time) *refusal.Refusal {
	sm := &smpp.SubmitSM{DataCoding: e.Content.Coding, ShortMessage: m.ShortMessage, TLVs: m.TLVs}
	if len(e.Content.Header) > 0 {
		sm.ESMClass = smpp.ESMUDH
	}
	c, _, err := alphabets.read(sm)
	if err != nil {
		return refusal.New(refusal.NotReplaceable, "the original has a header, but "+err.Error())
	}
	e.Content = content.Stored(c)
	e.Wishes = readWishes(m.RegisteredDelivery)
	if refused := content.CountParts(e); refused != nil {
		return refused
	}
	return ReadTimes(e, m.ScheduleDeliveryTime, m.ValidityPeriod, now)
}
