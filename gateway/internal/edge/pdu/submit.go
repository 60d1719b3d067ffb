package pdu

import (
	"fmt"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// The TLVs with which an application names a message's carrier, its escalation policy, and the node that must send it.
const (
	TagCarrier    smpp.Tag = 0x3F01
	TagEscalation smpp.Tag = 0x3F02
	TagNode       smpp.Tag = 0x3F03
)

// Limits on what an application may submit.
const (
	MaxSender  = 20
	MaxTLVs    = 16 << 10
	maxHorizon = 366 * 24 * time.Hour // for a delivery time or a validity period
)

// Refusal is why a request is turned away. The reason never quotes the message.
type Refusal struct {
	Status smpp.Status
	Reason string
	Field  string // of an HTTP request, if one is at fault
}

// In returns the refusal as one of a field. r may be nil.
func (r *Refusal) In(field string) *Refusal {
	if r == nil {
		return nil
	}
	return &Refusal{r.Status, r.Reason, field}
}

func (r *Refusal) Error() string { return r.Reason }

// Refuse returns a refusal.
func Refuse(status smpp.Status, reason string) *Refusal {
	return &Refusal{Status: status, Reason: reason}
}

// ReadSubmit reads an application's message. Even with a refusal it returns as much as it could read.
func ReadSubmit(m *smpp.SubmitSM, zero text.Alphabet, now time.Time) (*timeline.Envelope, *Refusal) {
	e, c, err := read(m, zero)
	e.Priority, e.Wishes, e.ReplaceIfPresent = m.PriorityFlag, readWishes(m.RegisteredDelivery), m.ReplaceIfPresent == 1
	_, hasPayload := m.TLVs.Get(smpp.TagMessagePayload)
	switch {
	case err != nil:
		return e, Refuse(smpp.StatusInvalidESMClass, "esm_class announces a header, but "+err.Error())
	case hasPayload && len(m.ShortMessage) > 0:
		return e, Refuse(smpp.StatusTLVNotAllowed, "it has both short_message and message_payload; use one")
	case m.PriorityFlag > 3:
		return e, Refuse(smpp.StatusInvalidPriority, "priority_flag is above 3")
	case m.DefaultMsgID != 0 && len(c.Data) == 0:
		return e, Refuse(smpp.StatusInvalidDefaultMessage, "the gateway has no predefined messages")
	case len(e.TLVs) > MaxTLVs:
		return e, Refuse(smpp.StatusInvalidTLVLength, "its optional parameters are longer than 16 KiB")
	case len(e.From.Addr) > MaxSender:
		return e, Refuse(smpp.StatusInvalidSource, "the sender is longer than 20 characters")
	}
	if refusal := CountParts(e); refusal != nil {
		return e, refusal
	}
	return e, ReadTimes(e, m.ScheduleDeliveryTime, m.ValidityPeriod, now)
}

// CheckRoute refuses a message that the account cannot send between these addresses, or that no route takes.
func CheckRoute(a *config.Account, from, to timeline.Address, routed bool) *Refusal {
	switch _, ok := timeline.Dialable(to.Addr); {
	case !ok:
		return Refuse(smpp.StatusInvalidDest, "the recipient is not a number of up to 15 digits")
	case len(a.Senders) > 0 && a.Senders.Match(from.Key()) == 0:
		return Refuse(smpp.StatusInvalidSource, "the account may not use this sender")
	case !routed:
		return Refuse(smpp.StatusInvalidDest, "no route takes this message")
	}
	return nil
}

// CountParts sets the parts that a message counts for, whichever carrier it will take.
func CountParts(e *timeline.Envelope) *Refusal {
	c := content(e.Content)
	if e.Units = 1; e.Total > 0 {
		if !c.FitsPart(text.UDH8) {
			return Refuse(smpp.StatusInvalidMessageLength, "this part of a long message does not fit in one SMS")
		}
		return nil
	}
	parts, err := c.Convert(text.Style{ShiftTables: true}).Split(text.UDH8)
	if err != nil {
		return Refuse(smpp.StatusInvalidMessageLength, err.Error())
	}
	e.Units = len(parts)
	return nil
}

// ReadTimes sets a message's delivery time and validity from those that are given.
func ReadTimes(e *timeline.Envelope, schedule, validity string, now time.Time) *Refusal {
	sendAt, err := smpp.ParseTime(schedule, now)
	if err != nil {
		return Refuse(smpp.StatusInvalidSchedule, fmt.Sprintf("schedule_delivery_time: %v", err))
	}
	expires, err := smpp.ParseTime(validity, now)
	if err != nil {
		return Refuse(smpp.StatusInvalidExpiry, fmt.Sprintf("validity_period: %v", err))
	}
	if expires.Equal(now) { // a relative period of zero asks for the default
		expires = time.Time{}
	}
	return SetTimes(e, sendAt, expires, now)
}

// SetTimes checks and sets a delivery time and an end of validity. A zero time changes nothing.
func SetTimes(e *timeline.Envelope, sendAt, expires, now time.Time) *Refusal {
	if !sendAt.IsZero() {
		if e.SendAt = timeline.At(sendAt); !sendAt.After(now) {
			e.SendAt = 0
		}
	}
	if !expires.IsZero() {
		e.Expires, e.OwnValidity = timeline.At(expires), true
	}
	switch horizon := timeline.At(now).Add(maxHorizon); {
	case e.SendAt > horizon:
		return Refuse(smpp.StatusInvalidSchedule, "the delivery time is more than a year away")
	case e.OwnValidity && e.Expires <= max(e.SendAt, timeline.At(now)):
		return Refuse(smpp.StatusInvalidExpiry, "the validity ends before the message can be sent")
	case e.OwnValidity && e.Expires > horizon.Add(maxHorizon):
		return Refuse(smpp.StatusInvalidExpiry, "the validity ends more than two years from now")
	}
	return nil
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
func ReadReplace(e *timeline.Envelope, m *smpp.ReplaceSM, zero text.Alphabet, now time.Time) *Refusal {
	sm := &smpp.SubmitSM{DataCoding: e.Content.Coding, ShortMessage: m.ShortMessage, TLVs: m.TLVs}
	if len(e.Content.Header) > 0 {
		sm.ESMClass = smpp.ESMUDH
	}
	c, _, err := text.Read(sm, zero)
	if err != nil {
		return Refuse(smpp.StatusReplaceFailed, "the original has a header, but "+err.Error())
	}
	e.Content, e.Wishes = Stored(c), readWishes(m.RegisteredDelivery)
	if refusal := CountParts(e); refusal != nil {
		return refusal
	}
	return ReadTimes(e, m.ScheduleDeliveryTime, m.ValidityPeriod, now)
}
