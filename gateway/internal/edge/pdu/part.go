package pdu

import (
	"errors"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

var errSegmentGrew = errors.New("a part that the application cut does not fit in one SMS in the carrier's alphabet")

// An attempt records its style, so that a change of configuration cannot change
// how the rest of a half-sent message is cut.
func packStyle(s text.Style) uint16 {
	packed := uint16(s.Zero) | uint16(s.Method)<<4
	if s.ShiftTables {
		packed |= 1 << 8
	}
	return packed
}

func unpackStyle(packed uint16) text.Style {
	return text.Style{Zero: text.Alphabet(packed & 0xF), Method: text.Method(packed >> 4 & 0xF), ShiftTables: packed>>8&1 != 0}
}

// Plan returns how many parts m takes at a carrier, and in which style.
func Plan(m *timeline.Message, carrier *config.Carrier) (timeline.Plan, error) {
	style := carrier.Style()
	if m.Segments != nil {
		for _, s := range m.Segments {
			if _, _, ok := asSegment(content.Text(s.Content), style); !ok {
				return timeline.Plan{}, errSegmentGrew
			}
		}
		return timeline.Plan{Parts: len(m.Segments), Style: packStyle(style), Reference: m.Reference}, nil
	}
	parts, err := content.Text(m.Content).Convert(style).Split(style.Method)
	return timeline.Plan{Parts: len(parts), Style: packStyle(style)}, err
}

// Part returns the submit_sm for one part of m's current attempt. extra are the route's TLVs.
func Part(m *timeline.Message, part int, carrier *config.Carrier, extra []config.TLV, now time.Time) (*smpp.SubmitSM, error) {
	a := m.Current()
	style, tlvs, wishes := unpackStyle(a.Style), m.TLVs, m.Wishes
	var c text.Content
	if m.Segments != nil {
		s := m.Segments[part]
		var ok bool
		if c, style, ok = asSegment(content.Text(s.Content), style); !ok {
			return nil, errSegmentGrew
		}
		tlvs, wishes = s.TLVs, s.Wishes
	} else {
		parts, err := content.Text(m.Content).Convert(style).Split(style.Method)
		if len(parts) != len(a.Parts) {
			return nil, errors.Join(errors.New("the message no longer splits as it did"), err)
		}
		c = parts[part]
	}

	sm := &smpp.SubmitSM{
		ServiceType: m.ServiceType, Source: rewritten(m.From, a.From, true), Dest: recipient(m.To, a.To, carrier),
		ESMClass: m.ESMClass, ProtocolID: m.ProtocolID, PriorityFlag: m.Priority, RegisteredDelivery: smpp.RegisterFinal,
	}
	if carrier.Receipts.Extra {
		sm.RegisteredDelivery |= byte(wishes & extraWishes)
	}
	if m.ReplaceIfPresent && len(a.Parts) == 1 { // each part would replace the one before
		sm.ReplaceIfPresent = 1
	}
	if carrier.Version != "3.3" {
		sm.TLVs = withDefaults(withDefaults(smpp.DecodeTLVs(tlvs), extra), carrier.TLVs)
	}
	switch {
	case !m.OwnValidity:
	case carrier.Validity == "relative":
		sm.ValidityPeriod = smpp.RelativeTime(max(m.Expires.UTC().Sub(now), time.Second))
	case carrier.Validity == "absolute":
		sm.ValidityPeriod = smpp.AbsoluteTime(m.Expires.UTC())
	}
	adapt(sm, carrier)
	c.Write(sm, style, text.Segment{Reference: a.Reference, Total: byte(len(a.Parts)), Seq: byte(part + 1)})
	return sm, nil
}

// adapt applies a carrier's overrides.
func adapt(sm *smpp.SubmitSM, carrier *config.Carrier) {
	if sm.Source.TON != smpp.TONAlphanumeric {
		overrideTON(&sm.Source, carrier.SourceTON, carrier)
	} else if carrier.SenderAlphabet != "as-is" {
		sm.Source.Addr = senderName(sm.Source.Addr, carrier.SenderAlphabet)
	}
	override(&sm.Source.NPI, carrier.SourceNPI)
	overrideTON(&sm.Dest, carrier.DestTON, carrier)
	override(&sm.Dest.NPI, carrier.DestNPI)
	if carrier.ESMMode != nil {
		sm.ESMClass = sm.ESMClass&^smpp.ESMModeMask | byte(*carrier.ESMMode)
	}
}

func withDefaults(tlvs smpp.TLVs, defaults []config.TLV) smpp.TLVs {
	for _, t := range defaults {
		if _, has := tlvs.Get(smpp.Tag(t.Tag)); !has {
			tlvs = append(tlvs, t.Wire())
		}
	}
	return tlvs
}
