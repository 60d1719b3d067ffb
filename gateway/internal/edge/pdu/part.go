package pdu

import (
	"errors"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

var errCutChanged = errors.New("the message no longer splits as it did")

// userData is what differs between the parts of an attempt.
type userData struct {
	numbered
	style  text.Style
	tlvs   []byte
	wishes timeline.Wishes
}

// userDataOf returns one part of m's current attempt.
func userDataOf(m *timeline.Message, part int) (userData, error) {
	a := m.Current()
	u := userData{style: unpackStyle(a.Style), tlvs: m.TLVs, wishes: m.Wishes}
	u.total, u.seq = byte(len(a.Parts)), byte(part+1)
	switch {
	case a.Recut:
		parts, err := recut(m, u.style)
		if len(parts) != len(a.Parts) {
			return u, errors.Join(errCutChanged, err)
		}
		u.numbered = parts[part]
		for _, s := range m.Segments {
			u.wishes |= s.Wishes
		}
		first := slices.IndexFunc(m.Segments, func(s timeline.Segment) bool { return s.Present })
		u.tlvs = m.Segments[first].TLVs
	case m.Segments != nil:
		var fits bool
		u.Content, u.style, fits = asSegment(segmentsOf(m)[part], u.style)
		if !fits {
			return u, errSegmentGrew
		}
		u.tlvs, u.wishes = m.Segments[part].TLVs, m.Segments[part].Wishes
	default:
		parts, err := split(content.Text(m.Content), u.style)
		if len(parts) != len(a.Parts) {
			return u, errors.Join(errCutChanged, err)
		}
		u.Content = parts[part]
	}
	return u, nil
}

// Part returns the submit_sm for one part of m's current attempt. extra are the route's TLVs.
func Part(m *timeline.Message, part int, carrier *config.Carrier, extra []config.TLV, now time.Time) (*smpp.SubmitSM, error) {
	u, err := userDataOf(m, part)
	if err != nil {
		return nil, err
	}
	a := m.Current()
	sm := &smpp.SubmitSM{
		ServiceType: m.ServiceType, Source: sender(m.From, a.From), Dest: recipient(m.To, a.To, carrier),
		ESMClass: m.ESMClass, ProtocolID: m.ProtocolID, PriorityFlag: m.Priority, RegisteredDelivery: smpp.RegisterFinal,
	}
	if carrier.Receipts.Extra {
		sm.RegisteredDelivery |= byte(u.wishes & extraWishes)
	}
	if m.ReplaceIfPresent && u.total == 1 { // each part would replace the one before
		sm.ReplaceIfPresent = 1
	}
	if carrier.Version != "3.3" {
		sm.TLVs = withDefaults(withDefaults(smpp.DecodeTLVs(u.tlvs), extra), carrier.TLVs)
	}
	switch {
	case !m.ValidityChosen():
	case carrier.Validity == "relative":
		sm.ValidityPeriod = smpp.RelativeTime(max(m.Expires.UTC().Sub(now), time.Second))
	case carrier.Validity == "absolute":
		sm.ValidityPeriod = smpp.AbsoluteTime(m.Expires.UTC())
	}
	adapt(sm, carrier)
	u.Write(sm, u.style, text.Segment{Reference: a.Reference, Total: u.total, Seq: u.seq})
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
