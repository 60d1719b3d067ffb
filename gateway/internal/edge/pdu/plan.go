package pdu

import (
	"bytes"
	"errors"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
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
//
// The segments of a message that the application cut are one text. They go as they come while the carrier can take
// them untouched. Otherwise the error is [link.ErrNotWhole] until the last has come. They then keep their
// cuts if each still fits and all have one coding, and are joined and cut anew if not.
func Plan(m *timeline.Message, carrier *config.Carrier) (timeline.Plan, error) {
	if m.Segments == nil {
		return PlanAsCut(m, carrier)
	}
	style := carrier.Style()
	a := m.Current()
	begun := a.Begun() && a.Carrier == carrier.Name
	if begun {
		style = unpackStyle(a.Style)
	}
	own := content.Parts(m.Contents())
	parts := converted(own, style)
	method := style.Method
	if !begun {
		method = methodFor(parts, method)
	}
	asCut := timeline.Plan{Parts: len(m.Segments), Style: packStyle(withMethod(style, method)), Reference: m.Reference}

	// Only the first segment, which is as long as any, shows whether the longer header will fit them all.
	methodKnown := begun || method != text.UDH16 || m.Segments[0].Present || m.JoinBy == 0
	fit := allFit(parts, method)
	switch {
	case fit && methodKnown && slices.EqualFunc(own, parts, untouched):
		return asCut, nil
	case m.JoinBy != 0:
		return timeline.Plan{}, link.ErrNotWhole
	case fit && readAlike(own, parts):
		return asCut, nil
	case slices.ContainsFunc(own, isBinary) && !oneCoding(own): // there is no text to join
		return PlanAsCut(m, carrier)
	}
	anew, err := recut(m, style)
	return timeline.Plan{Parts: len(anew), Style: packStyle(style), Recut: true}, err
}

// PlanAsCut is [Plan] for where a message may not be cut anew. Each segment is converted by itself.
func PlanAsCut(m *timeline.Message, carrier *config.Carrier) (timeline.Plan, error) {
	style := carrier.Style()
	if m.Segments == nil {
		parts, err := split(content.Text(m.Content), style)
		return timeline.Plan{Parts: len(parts), Style: packStyle(style)}, err
	}
	for _, c := range segmentsOf(m) {
		if _, _, fits := asSegment(c, style); !fits {
			return timeline.Plan{}, errSegmentGrew
		}
	}
	return timeline.Plan{Parts: len(m.Segments), Style: packStyle(style), Reference: m.Reference}, nil
}

// untouched reports whether a part needed no conversion, in an alphabet in which the parts after it are unlikely to.
// That is not so of Latin-1 and ASCII, where one letter that GSM lacks turns the whole text into UCS-2.
func untouched(own, sent text.Content) bool {
	return own.Alphabet == sent.Alphabet && own.Alphabet != text.Latin1 && own.Alphabet != text.ASCII && bytes.Equal(own.Data, sent.Data)
}

// readAlike reports whether parts that were converted one by one have one coding, and still say the same. They do not if a cut went through a character.
func readAlike(own, sent []text.Content) bool {
	return oneCoding(sent) && text.Join(sent).String() == text.Join(own).String()
}

func isBinary(c text.Content) bool { return c.Alphabet == text.Binary }

func oneCoding(parts []text.Content) bool {
	return !slices.ContainsFunc(parts, func(c text.Content) bool { return c.Coding != parts[0].Coding })
}

func withMethod(style text.Style, method text.Method) text.Style {
	style.Method = method
	return style
}
