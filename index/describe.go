package index

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Decoder turns a message's contents into text, or into octets if they are binary.
type Decoder func([]timeline.Content) (text string, binary []byte)

// Describe folds a message's log into what is shown of it.
func Describe(id timeline.ID, log []byte, decode Decoder) (Message, error) {
	return Fold(&timeline.Message{ID: id}, log, decode)
}

// Fold is [Describe] for a caller that needs the folded message too. m must have its id, and no events.
func Fold(m *timeline.Message, log []byte, decode Decoder) (Message, error) {
	id := m.ID
	var events []Event
	var replies []Reply
	for e, err := range timeline.Events(id, log) {
		before := m.State
		charged := m.Charge
		kind := timeline.Kind(0)
		if err == nil {
			kind, err = m.Apply(e)
		}
		if err != nil {
			return Message{}, fmt.Errorf("message %v: %w", id, err)
		}
		shown := describeEvent(m, e)
		shown.Event = kind.String()
		shown.Corrected = before.Final() && m.State != before
		shown.addMoney(e, m.Charge-charged)
		events = append(events, shown)
		if kind == timeline.KindReplied {
			replies = append(replies, Reply{ID: shown.Message, At: shown.At})
		}
	}
	text, binary := m.Text(decode)
	shown := Message{
		ID: id.String(), Direction: m.Direction.String(), Account: m.Account,
		From: m.From.String(), To: m.To.String(), Text: text, Data: hex.EncodeToString(binary), TextDropped: m.Redacted,
		State: m.State.String(), Owner: m.Owner().String(), Error: timeline.Readable(m.Error), Code: m.Refusal,
		Group: cmp.Or(m.Group, id).String(), Priority: int(m.Priority), Node: timeline.Readable(m.Node),
		Carrier: m.Carrier(), Parts: describeParts(m), MissingParts: m.MissingSegments(),
		AcceptedAt: m.AcceptedAt.UTC(), SendAt: m.SendAt.UTC(), ExpiresAt: m.Expires.UTC(), FinalAt: m.FinalAt.UTC(),
		Reference: m.ClientReference, ReplyCode: m.Code, RespondBy: m.RespondBy.UTC(),
		ReplyTo: m.ReplyTo.OrNone(), EscalatedFrom: m.EscalatedFrom.OrNone(), Replies: replies, Timeline: events,
	}
	shown.addMoney(m)
	shown.Pumping = (*Pumping)(m.Suspicion)
	for carrierID := range m.CarrierIDs {
		shown.CarrierIDs = append(shown.CarrierIDs, timeline.Readable(carrierID))
	}
	return shown, nil
}

// describeEvent shows e, which has just been applied to m.
func describeEvent(m *timeline.Message, e *timeline.Event) Event {
	shown := Event{
		At: e.At.UTC(), Carrier: e.Carrier, CarrierID: timeline.Readable(cmp.Or(e.CarrierID, e.TextID)),
		Parts: e.Plan.Parts, From: timeline.Readable(e.Plan.From), To: e.Plan.To,
		State: e.State.String(), Status: e.Status, Error: timeline.Readable(e.Error), Code: e.Refusal, Reason: e.Reason,
		Raw: timeline.Readable(string(e.Raw)), RawTLVs: hex.EncodeToString(e.RawTLVs), Message: e.Other.OrNone(),
	}
	switch e.Kind {
	case timeline.KindAccepted, timeline.KindReceived, timeline.KindSegment:
		shown.Part, shown.Parts = int(e.Envelope.Seq), int(e.Envelope.Total)
		if e.Kind == timeline.KindAccepted {
			shown.Reason = cmp.Or(e.Reason, marked(e.Envelope.Suspicion), oversized(e.Envelope))
		}
	case timeline.KindAssigned:
		shown.Choice = e.Choice
		if e.Plan.Recut {
			shown.Reason = "the application's parts were joined, and cut anew for this carrier"
		}
		if e.Plan.Whole && (e.Plan.Parts > 1 || e.Plan.Recut) {
			shown.Reason = "the text goes whole, and the carrier cuts it"
		}
	case timeline.KindDispatched, timeline.KindSent, timeline.KindDeferred, timeline.KindInDoubt,
		timeline.KindFailed, timeline.KindReceipt, timeline.KindAck:
		a := m.Attempts[e.Attempt]
		shown.Carrier = a.Carrier
		if len(a.Parts) > 1 {
			shown.Part = e.Part + 1
		}
		shown.Rerouted = e.Reroute && (e.Kind == timeline.KindFailed || e.Kind == timeline.KindReceipt)
	case timeline.KindRouted:
		if m.Direction == timeline.Inbound {
			shown.Account = e.Name
		}
	case timeline.KindAnswered:
		shown.To = e.Name
		shown.State = e.Verdict.String()
	case timeline.KindAudited:
		shown.Account = e.Name
	case timeline.KindConcluded:
		shown.State = e.Outcome.String()
	case timeline.KindNotified, timeline.KindGivenUp:
		n := m.Notices[m.Notified-1]
		if n.Kind == timeline.RepeatNotice {
			n = m.Notices[n.Repeats]
		}
		shown.Part = int(n.Seq)
		shown.State = n.State.String()
	default:
	}
	if e.Kind == timeline.KindDeferred || e.Kind == timeline.KindUnnotified || (e.Kind == timeline.KindInDoubt && e.State == 0) {
		shown.RetryAt = e.Due.UTC()
	}
	return shown
}

// marked tells of a suspicion that a message was accepted in spite of.
func marked(s *timeline.Suspicion) string {
	if s == nil {
		return ""
	}
	return "the pumping guard would have blocked it, for " + s.Reason
}

// oversized says which of a message's fields are longer than the standards allow. They are passed on all the same.
func oversized(e *timeline.Envelope) string {
	const (
		maxServiceType  = 5  // SMPP 3.4 §4.4.1
		maxSenderName   = 11 // 3GPP TS 23.040 §9.1.2.5
		tonAlphanumeric = 5
	)
	var notes []string
	if len(e.ServiceType) > maxServiceType {
		notes = append(notes, fmt.Sprintf("its service_type is longer than %d characters", maxServiceType))
	}
	_, isNumber := timeline.Number(e.From.Addr)
	isName := e.From.TON == tonAlphanumeric || !isNumber
	if isName && utf8.RuneCountInString(timeline.Readable(e.From.Addr)) > maxSenderName {
		notes = append(notes, fmt.Sprintf("its sender name is longer than %d characters", maxSenderName))
	}
	if notes == nil {
		return ""
	}
	return strings.Join(notes, " and ") + ", which a carrier may refuse or cut short"
}

func describeParts(m *timeline.Message) []Part {
	if m.Direction != timeline.Outbound {
		return nil
	}
	parts := make([]timeline.Part, len(m.Segments))
	if n := len(m.Attempts); n > 0 {
		parts = m.Attempts[n-1].Parts
		if m.Attempts[n-1].Recut {
			parts = slices.Repeat([]timeline.Part{sharedPart(parts)}, len(m.Segments))
		}
	}
	var shown []Part
	for i, p := range parts {
		part := Part{State: partState(m, p), CarrierID: timeline.Readable(p.CarrierID), Error: timeline.Readable(p.Error)}
		if m.Segments != nil {
			switch s := m.Segments[i]; {
			case !s.Present:
				part.State = "missing"
			case s.Outcome != 0:
				part.ID = m.ID.Segment(byte(i + 1))
				part.State = s.Outcome.String()
			default:
				part.ID = m.ID.Segment(byte(i + 1))
			}
		}
		shown = append(shown, part)
	}
	return shown
}

// sharedPart returns what the parts of a message that was cut anew amount to for each of the sender's segments:
// one that failed, or else the one that has got least far.
func sharedPart(parts []timeline.Part) timeline.Part {
	p := slices.MinFunc(parts, func(a, b timeline.Part) int { return cmp.Compare(a.Step, b.Step) })
	failed := slices.IndexFunc(parts, func(p timeline.Part) bool { return p.Step == timeline.Settled && p.Outcome != timeline.Delivered })
	if failed >= 0 {
		p = parts[failed]
	}
	p.CarrierID = ""
	return p
}

func partState(m *timeline.Message, p timeline.Part) string {
	switch {
	case p.Step == timeline.Settled:
		return p.Outcome.String()
	case p.Step == timeline.Taken:
		return timeline.Sent.String()
	case m.State.Final():
		return "unsent"
	default:
		return timeline.Queued.String()
	}
}
