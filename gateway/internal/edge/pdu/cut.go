package pdu

import (
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/smpp/text"
)

// The values of data_coding that name an alphabet whatever the peer's default is.
const (
	codingLatin1 = 0x03
	codingGSM    = 0xF1 // class 1, which a handset stores like a message without a class
)

// A numbered part has its place among those that the handset is told to expect.
type numbered struct {
	text.Content
	total, seq byte
}

// split converts and cuts a message that came whole.
func split(c text.Content, style text.Style) ([]text.Content, error) {
	sent := c.Convert(style)
	// Through Kannel's interface, one part of a long message comes as a message of its own. It must stay one SMS.
	if c.Alphabet == text.GSM && c.Coding == 0 && c.IsPart() && !sent.FitsSMS() {
		sent = c
		sent.Coding = codingGSM
	}
	return sent.Split(style.Method)
}

// recut joins a message's segments, converts the text and cuts it anew.
func recut(m *timeline.Message, style text.Style) ([]numbered, error) {
	if m.MissingSegments() != nil {
		return recutAroundGaps(m, style)
	}
	contents, err := split(content.Join(m.Contents()), style)
	parts := make([]numbered, len(contents))
	for i, c := range contents {
		parts[i] = numbered{Content: c, total: byte(len(contents)), seq: byte(i + 1)}
	}
	return parts, err
}

// recutAroundGaps leaves out a number for each gap, so that the handset too sees that something is missing.
func recutAroundGaps(m *timeline.Message, style text.Style) (parts []numbered, err error) {
	runs := m.Runs()
	wide := slices.ContainsFunc(runs, func(run []timeline.Content) bool {
		return run != nil && content.Join(run).Convert(style).Alphabet == text.UCS2
	})
	total := 0
	for _, run := range runs {
		if run == nil {
			total++
			continue
		}
		c := content.Join(run)
		if wide {
			c = c.AsUCS2()
		}
		contents, err := c.Convert(style).Parts(style.Method)
		if err != nil {
			return nil, err
		}
		for _, c := range contents {
			total++
			parts = append(parts, numbered{Content: c, seq: byte(total)})
		}
	}
	if total > text.MaxParts {
		return nil, text.ErrTooLong
	}
	for i := range parts {
		parts[i].total = byte(total)
	}
	return parts, nil
}

// segmentsOf returns the content of each of m's segments, which is empty where one is missing.
func segmentsOf(m *timeline.Message) []text.Content {
	contents := make([]timeline.Content, len(m.Segments))
	for i, s := range m.Segments {
		contents[i] = s.Content
	}
	return content.Parts(contents)
}

func converted(parts []text.Content, style text.Style) []text.Content {
	sent := make([]text.Content, len(parts))
	for i, c := range parts {
		sent[i] = c.Convert(style)
	}
	return sent
}

// methodFor returns the one method for parts that someone else cut: the peer's own, or the shortest header if they leave no room for it.
func methodFor(parts []text.Content, wanted text.Method) text.Method {
	if wanted == text.UDH16 && !allFit(parts, wanted) {
		return text.UDH8
	}
	return wanted
}

// allFit reports whether each part fits in one SMS. An SMSC that adds the header itself is trusted to use one that fits.
func allFit(parts []text.Content, method text.Method) bool {
	if method != text.UDH16 {
		method = text.UDH8
	}
	return !slices.ContainsFunc(parts, func(c text.Content) bool { return !c.FitsPart(method) })
}

// asSegment converts by itself a part that someone else cut.
// If it no longer fits, it falls back on the shortest header and then on its own
// alphabet. It reports false if that still does not do.
func asSegment(c text.Content, style text.Style) (text.Content, text.Style, bool) {
	sent := c.Convert(style)
	style.Method = methodFor([]text.Content{sent}, style.Method)
	if sent.FitsPart(text.UDH8) {
		return sent, style, true
	}
	if c.Alphabet == text.Latin1 || c.Alphabet == text.ASCII {
		c.Coding = codingLatin1
		return c, style, c.FitsPart(text.UDH8)
	}
	return sent, style, false
}
