package timeline

import "strings"

// Gap stands in a text for one or more segments in a row that have not come.
const Gap = "[...]"

// Contents returns the message's content, or that of each segment that has come.
// It does not show where one is missing; [Message.Text] does.
func (m *Message) Contents() []Content {
	if m.Segments == nil {
		return []Content{m.Content}
	}
	var contents []Content
	for _, s := range m.Segments {
		if s.Present {
			contents = append(contents, s.Content)
		}
	}
	return contents
}

// MissingSegments returns the numbers, from 1, of the segments that have not come.
func (m *Message) MissingSegments() (missing []int) {
	for i, s := range m.Segments {
		if !s.Present {
			missing = append(missing, i+1)
		}
	}
	return missing
}

// Runs returns the contents that follow one another without a gap, in order. Each gap is a nil run.
func (m *Message) Runs() (runs [][]Content) {
	if m.Segments == nil {
		return [][]Content{{m.Content}}
	}
	for i, s := range m.Segments {
		if i == 0 || s.Present != m.Segments[i-1].Present {
			runs = append(runs, nil)
		}
		if s.Present {
			last := len(runs) - 1
			runs[last] = append(runs[last], s.Content)
		}
	}
	return runs
}

// Text returns what m says, with [Gap] wherever segments are missing. Of a binary message it returns the octets that came.
// decode reads contents that have no gap between them.
func (m *Message) Text(decode func([]Content) (text string, binary []byte)) (text string, binary []byte) {
	if m.Redacted || m.MissingSegments() == nil {
		return decode(m.Contents())
	}
	var marked strings.Builder
	for _, run := range m.Runs() {
		if run == nil {
			marked.WriteString(Gap)
			continue
		}
		words, octets := decode(run)
		if octets != nil {
			return decode(m.Contents())
		}
		marked.WriteString(words)
	}
	return marked.String(), nil
}
