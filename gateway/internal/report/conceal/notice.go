package conceal

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

// Record returns a copy of a message from which to make the account's receipts and callbacks. No event may be applied to it.
// Our own id stands in for each of a carrier's.
func Record(m *timeline.Message) *timeline.Message {
	shown := &timeline.Message{
		ID: m.ID, Envelope: envelope(&m.Envelope, m.Direction), Direction: m.Direction,
		State: m.State, Error: ErrorCode(m.Error), Refusal: m.Refusal,
		AcceptedAt: m.AcceptedAt, FinalAt: m.FinalAt, Redacted: m.Redacted, Replies: m.Replies, Tally: m.Tally,
	}
	if m.Origin != nil {
		shown.Origin = new(Cause(m.Origin))
	}
	for _, s := range m.Segments {
		shown.Segments = append(shown.Segments, timeline.Segment{
			Present: s.Present, Content: s.Content, TLVs: tlvs(s.TLVs, m.Direction), Wishes: s.Wishes, Outcome: s.Outcome, Error: ErrorCode(s.Error),
		})
	}
	for _, a := range m.Attempts {
		attempt := timeline.Attempt{Recut: a.Recut, Abandoned: a.Abandoned}
		for _, p := range a.Parts {
			part := timeline.Part{Step: p.Step, Outcome: p.Outcome, Error: ErrorCode(p.Error), SentAt: p.SentAt}
			if p.CarrierID != "" {
				part.CarrierID = m.ID.String()
			}
			attempt.Parts = append(attempt.Parts, part)
		}
		shown.Attempts = append(shown.Attempts, attempt)
	}
	return shown
}

func envelope(e *timeline.Envelope, direction timeline.Direction) timeline.Envelope {
	shown := timeline.Envelope{
		Account: e.Account, From: e.From, To: e.To, Content: e.Content, TLVs: tlvs(e.TLVs, direction), Hook: e.Hook, Wishes: e.Wishes,
		ESMClass: e.ESMClass, ProtocolID: e.ProtocolID, Priority: e.Priority, Total: e.Total, Seq: e.Seq, Reference: e.Reference,
		SendAt: e.SendAt, Expires: e.Expires, OwnValidity: e.OwnValidity, Units: e.Units,
		Group: e.Group, ReplyTo: e.ReplyTo, EscalatedFrom: e.EscalatedFrom, ClientReference: e.ClientReference, Suspicion: e.Suspicion,
	}
	if direction == timeline.Outbound { // a carrier chose that of an inbound message
		shown.ServiceType = e.ServiceType
	}
	return shown
}

// Notice returns what the account is told of a notice.
func Notice(n *timeline.Notice) timeline.Notice {
	shown := timeline.Notice{Kind: n.Kind, Seq: n.Seq, State: n.State, Wish: n.Wish, Repeats: n.Repeats, At: n.At, Error: ErrorCode(n.Error)}
	if n.Ack != nil {
		shown.Ack = &timeline.Envelope{Wishes: n.Ack.Wishes, TLVs: tlvs(n.Ack.TLVs, timeline.Inbound)}
		if n.Wish == timeline.WantUserAck { // a person wrote it, and not the carrier
			shown.Ack.Content = n.Ack.Content
		}
	}
	return shown
}

// Cause returns what the account is told of the event that a notice follows from.
func Cause(e *timeline.Event) timeline.Event {
	shown := timeline.Event{
		Kind: e.Kind, At: e.At, Attempt: e.Attempt, Part: e.Part, Other: e.Other,
		State: e.State, Status: status(e.Status), Error: ErrorCode(e.Error), Refusal: e.Refusal, RawTLVs: tlvs(e.RawTLVs, timeline.Inbound),
	}
	if hasOwnReason(e.Kind.String(), e.State.String()) || e.Kind == timeline.KindAnnounced {
		shown.Reason = e.Reason
	}
	if e.Kind == timeline.KindSuspected || e.Kind == timeline.KindLowBalance {
		shown.Name, shown.Amount = e.Name, e.Amount
	}
	return shown
}

// handsetTags are the optional parameters that say something of the message or the handset, and nothing of its way (SMPP 3.4 §5.3.2).
var handsetTags = []smpp.Tag{
	smpp.TagUserMessageReference, smpp.TagUserResponseCode, smpp.TagMessageState,
	0x0019, // payload_type
	0x0201, // privacy_indicator
	0x020A, // source_port
	0x020B, // destination_port
	0x020D, // language_indicator
	0x0381, // callback_num
	0x0501, // ussd_service_op
}

// tlvs keeps all optional parameters that the account gave itself, and of a carrier's only those that are listed.
func tlvs(wire []byte, direction timeline.Direction) []byte {
	if direction == timeline.Outbound || len(wire) == 0 {
		return wire
	}
	listed := slices.DeleteFunc(smpp.DecodeTLVs(wire), func(t smpp.TLV) bool { return !slices.Contains(handsetTags, t.Tag) })
	kept, _ := listed.AppendBinary(nil) // each was read from this form, so it fits
	return kept
}
