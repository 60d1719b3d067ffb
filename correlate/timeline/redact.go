package timeline

// ReceiptFields returns how much of a receipt's text is surely not the message's:
// the fields of Appendix B with which it opens. Vendors quote the message under any name.
func ReceiptFields(data []byte) (n int) {
	for {
		var key [len("submit date")]byte
		length := 0
		for ; length < len(key) && n+length < len(data) && data[n+length] != ':'; length++ {
			key[length] = data[n+length] | 0x20
		}
		if n+length == len(data) || data[n+length] != ':' {
			return n
		}
		switch string(key[:length]) {
		case "id", "sub", "dlvrd", "submit date", "done date", "stat", "err":
		case "text":
			return n + length + 1
		default:
			return n
		}
		for n += length + 1; n < len(data) && isValueOctet(data[n]); n++ {
		}
		for n < len(data) && data[n] == ' ' {
			n++
		}
	}
}

func isValueOctet(b byte) bool { return b-'0' <= 9 || (b|0x20)-'a' < 26 || b == '-' }

// Redacted returns e without whatever may hold what was said. The fold does not depend on any of it.
func (e *Event) Redacted() *Event {
	bare := *e
	bare.Raw = e.Raw[:ReceiptFields(e.Raw)]
	bare.RawTLVs = nil
	if e.Kind == KindAnswered {
		bare.Name = ""
	}
	if e.Envelope != nil {
		bare.Envelope = new(*e.Envelope)
		bare.Envelope.Content, bare.Envelope.TLVs = Content{}, nil
		if q := e.Envelope.Question; q != nil {
			bare.Envelope.Question = new(*q)
			bare.Envelope.Question.FollowUps = nil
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

// Redactable reports whether m is final and its text is no longer needed. A status needs none; an inbound message or an outcome that is owed does.
func (m *Message) Redactable() bool {
	return !m.Redacted && m.State.Final() && (m.Direction == Outbound || m.Notified == len(m.Notices))
}

// RedactableEarly reports whether m may lose its text although it is open: a carrier has all of it, and only a receipt
// of a failure could have it sent again. It never is once the text has gone. Its timer is due at Expires at the latest.
func (m *Message) RedactableEarly() bool {
	return m.DropTextEarly && !m.Redacted && m.State == Sent && m.JoinBy == 0 && !m.Current().Reroute
}
