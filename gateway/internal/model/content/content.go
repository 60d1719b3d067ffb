// Package content reads what a message says, in the form in which a timeline holds it.
package content

import (
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/smpp/text"
)

// Stored returns content in the form that a timeline holds.
func Stored(c text.Content) timeline.Content {
	return timeline.Content{Alphabet: byte(c.Alphabet), Coding: c.Coding, Header: c.Header, Data: c.Data}
}

// Encode returns a text in the cheapest alphabet, in the form that a timeline holds.
func Encode(words string) timeline.Content { return Stored(text.New(words)) }

// Text is the reverse of [Stored].
func Text(c timeline.Content) text.Content {
	return text.Content{Alphabet: text.Alphabet(c.Alphabet), Coding: c.Coding, Header: c.Header, Data: c.Data}
}

// Parts returns the parts of one message. Where one of them has shown that the sender's
// data_coding 1 is GSM, that holds for the others too, which could pass for ASCII.
func Parts(contents []timeline.Content) []text.Content {
	septets := slices.ContainsFunc(contents, func(c timeline.Content) bool { return c.Coding == 1 && c.Alphabet == byte(text.GSM) })
	parts := make([]text.Content, len(contents))
	for i, c := range contents {
		parts[i] = Text(c)
		if septets && c.Coding == 1 {
			parts[i].Alphabet = text.GSM
		}
	}
	return parts
}

// Join puts the parts of a long message together.
func Join(contents []timeline.Content) text.Content {
	if len(contents) == 1 {
		return Text(contents[0])
	}
	return text.Join(Parts(contents))
}

// Decode returns the text of contents, or their octets if they are binary. It is the index's Decoder.
// It knows of no gaps, so what is shown of a message comes from [timeline.Message.Text].
func Decode(contents []timeline.Content) (string, []byte) {
	whole := Join(contents)
	if whole.Alphabet == text.Binary {
		return "", whole.Data
	}
	return whole.String(), nil
}

// Opening returns the text by which a message is routed: all of a whole message. Of one that lacks
// a part, it is the words that surely begin it and then [timeline.Gap], so that no fragment passes for a keyword.
func Opening(m *timeline.Message) string {
	runs := m.Runs()
	words, _ := Decode(runs[0])
	if len(runs) == 1 {
		return words
	}
	return strings.TrimRightFunc(words, func(r rune) bool { return !unicode.IsSpace(r) }) + timeline.Gap
}

// Phrase returns the words of a text as they are compared with stop words and answers.
func Phrase(words string) string { return config.Phrase(words) }

// CountParts sets the parts that a message counts for, whichever carrier it will take.
func CountParts(e *timeline.Envelope) *refusal.Refusal {
	e.Units = 1
	if e.Total > 0 {
		return nil
	}
	parts, err := Text(e.Content).Convert(text.Style{ShiftTables: true}).Split(text.UDH8)
	if err != nil {
		return refusal.New(refusal.TextTooLong, err.Error())
	}
	e.Units = len(parts)
	return nil
}

// SegmentTooLong refuses one part of a long message.
func SegmentTooLong() *refusal.Refusal {
	return refusal.New(refusal.TextTooLong, "this part of a long message does not fit in one SMS")
}

// FitsPart reports whether a segment fits in one SMS beside the shortest concatenation header, as it stands.
func FitsPart(c timeline.Content) bool { return Text(c).FitsPart(text.UDH8) }
