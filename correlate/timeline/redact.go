package timeline

import "regexp"

// receiptFields matches the opening of a textbook receipt, which cannot hold any of the message.
var receiptFields = regexp.MustCompile(`(?i)^id:\S+ sub:\d+ dlvrd:\d+ submit date:\d+ done date:\d+ stat:\w+ err:\w+`)

// WithoutExcerpt returns as much of a raw receipt as surely quotes nothing. Of one in a carrier's own layout, that is none.
func WithoutExcerpt(raw []byte) []byte { return receiptFields.Find(raw) }

// Redacted returns e without whatever may hold what was said. The fold does not depend on any of it.
func (e *Event) Redacted() *Event {
	bare := *e
	bare.Raw, bare.RawTLVs = WithoutExcerpt(e.Raw), nil
	if e.Kind == KindAnswered {
		bare.Name = ""
	}
	if e.Envelope != nil {
		bare.Envelope = new(*e.Envelope)
		bare.Envelope.Content, bare.Envelope.TLVs = Content{}, nil
		if q := e.Envelope.Question; q != nil {
			bare.Envelope.Question = &Question{Handsets: q.Handsets, Accept: q.Accept, Decline: q.Decline}
		}
	}
	return &bare
}

// AppendRedacted appends the events of a log, each one redacted.
func AppendRedacted(b []byte, id ID, log []byte) ([]byte, error) {
	for e, err := range Events(id, log) {
		if err != nil {
			return nil, err
		}
		b = e.Redacted().Append(b, id)
	}
	return b, nil
}

// Redactable reports whether m's text is no longer needed. A status needs none; an inbound message or an outcome that is owed does.
func (m *Message) Redactable() bool {
	return !m.Redacted && m.State.Final() && (m.Direction == Outbound || m.Notified == len(m.Notices))
}
