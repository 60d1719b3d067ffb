// Package content reads what a message says, in the form in which a timeline holds it.
package content

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/smpp/text"
)

// Stored returns content in the form that a timeline holds.
func Stored(c text.Content) timeline.Content {
	return timeline.Content{Alphabet: byte(c.Alphabet), Coding: c.Coding, Header: c.Header, Data: c.Data}
}

// Text is the reverse of [Stored].
func Text(c timeline.Content) text.Content {
	return text.Content{Alphabet: text.Alphabet(c.Alphabet), Coding: c.Coding, Header: c.Header, Data: c.Data}
}

// Join puts the parts of a long message together.
func Join(contents []timeline.Content) text.Content {
	if len(contents) == 1 {
		return Text(contents[0])
	}
	parts := make([]text.Content, len(contents))
	for i, c := range contents {
		parts[i] = Text(c)
	}
	return text.Join(parts)
}

// Decode returns a message's text, or its octets if it is binary. It is the index's Decoder.
func Decode(contents []timeline.Content) (string, []byte) {
	whole := Join(contents)
	if whole.Alphabet == text.Binary {
		return "", whole.Data
	}
	return whole.String(), nil
}

// Phrase returns the words of a text as they are compared with stop words and answers.
func Phrase(words string) string { return config.Phrase(words) }

// CountParts sets the parts that a message counts for, whichever carrier it will take.
func CountParts(e *timeline.Envelope) *refusal.Refusal {
	c := Text(e.Content)
	e.Units = 1
	if e.Total > 0 {
		if !c.FitsPart(text.UDH8) {
			return refusal.New(refusal.TextTooLong, "this part of a long message does not fit in one SMS")
		}
		return nil
	}
	parts, err := c.Convert(text.Style{ShiftTables: true}).Split(text.UDH8)
	if err != nil {
		return refusal.New(refusal.TextTooLong, err.Error())
	}
	e.Units = len(parts)
	return nil
}
