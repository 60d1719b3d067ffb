package timeline

import "iter"

// A log is a message's events, encoded one after another as protocol buffer
// fields. Field 1, the kind, begins each event, and 63 announces its envelope.
// A field number is never reused. Fields that a reader does not know are skipped;
// a change that it must not skip takes a new kind.
const (
	fieldKind     = 1
	fieldEnvelope = 63
)

// Append adds e to the log of the message with that id.
func (e *Event) Append(log []byte, id ID) []byte {
	base := id.Time()
	w := writer(log).uint(fieldKind, uint64(e.Kind))
	w = w.time(2, e.At, base)
	w = w.uint(3, uint64(e.Attempt))
	w = w.uint(4, uint64(e.Part))
	w = w.uint(5, uint64(e.State))
	w = w.time(6, e.Due, e.At)
	w = w.string(7, e.Carrier)
	w = w.string(8, e.CarrierID)
	w = w.string(9, e.Error)
	w = w.bytes(10, e.Raw)
	w = w.uint(11, uint64(e.Plan.Parts))
	w = w.bytes(16, e.RawTLVs)
	w = w.flag(17, e.Reroute)
	w = w.uint(18, uint64(e.Status))
	w = w.string(19, e.Reason)
	w = w.string(20, e.Name)
	w = w.string(21, e.TextID)
	w = w.uint(22, uint64(e.Other))
	w = w.uint(23, uint64(e.Plan.Bind))
	w = w.uint(24, uint64(e.Plan.Style))
	w = w.uint(25, uint64(e.Plan.Reference))
	w = w.string(26, e.Plan.From)
	w = w.string(27, e.Plan.To)
	w = w.uint(28, uint64(e.Verdict))
	w = w.uint(29, uint64(e.Outcome))
	for _, id := range e.Others {
		w = w.uint(30, uint64(id))
	}
	w = w.string(31, e.Refusal)
	w = w.flag(40, e.Plan.Recut)
	w = w.time(51, e.PollAt, e.At)
	w = w.flag(52, e.Plan.Whole)
	w = w.uint(41, uint64(e.Cost))
	w = w.flag(42, e.Costed)
	w = w.uint(43, uint64(e.Amount))
	w = w.string(57, e.Choice)
	if e.Envelope != nil {
		w = e.Envelope.append(w.flag(fieldEnvelope, true), e.At)
	}
	return w
}

func (e *Event) set(f field, base Time) {
	switch f.number {
	case 2:
		e.At = f.time(base)
	case 3:
		e.Attempt = int(f.uint)
	case 4:
		e.Part = int(f.uint)
	case 5:
		e.State = State(f.uint)
	case 6:
		e.Due = f.time(e.At)
	case 7:
		e.Carrier = string(f.bytes)
	case 8:
		e.CarrierID = string(f.bytes)
	case 9:
		e.Error = string(f.bytes)
	case 10:
		e.Raw = f.bytes
	case 11:
		e.Plan.Parts = int(f.uint)
	case 16:
		e.RawTLVs = f.bytes
	case 17:
		e.Reroute = f.uint != 0
	case 18:
		e.Status = uint32(f.uint)
	case 19:
		e.Reason = string(f.bytes)
	case 20:
		e.Name = string(f.bytes)
	case 21:
		e.TextID = string(f.bytes)
	case 22:
		e.Other = ID(f.uint)
	case 23:
		e.Plan.Bind = int(f.uint)
	case 24:
		e.Plan.Style = uint16(f.uint)
	case 25:
		e.Plan.Reference = uint16(f.uint)
	case 26:
		e.Plan.From = string(f.bytes)
	case 27:
		e.Plan.To = string(f.bytes)
	case 28:
		e.Verdict = Verdict(f.uint)
	case 29:
		e.Outcome = Outcome(f.uint)
	case 30:
		e.Others = append(e.Others, ID(f.uint))
	case 31:
		e.Refusal = string(f.bytes)
	case 40:
		e.Plan.Recut = f.uint != 0
	case 51:
		e.PollAt = f.time(e.At)
	case 52:
		e.Plan.Whole = f.uint != 0
	case 41:
		e.Cost = int64(f.uint)
	case 42:
		e.Costed = f.uint != 0
	case 43:
		e.Amount = int64(f.uint)
	case 57:
		e.Choice = string(f.bytes)
	default:
		if e.Envelope != nil {
			e.Envelope.set(f, e.At)
		}
	}
}

// Events yields the events in a log. Their byte slices point into it, and each
// event is overwritten by the next. It ends with [ErrCorrupt] if the log is not whole.
func Events(id ID, log []byte) iter.Seq2[*Event, error] { return events(id, log, nil) }

// events reads the envelope of a log that opens with an acceptance into accepted, unless that is nil.
func events(id ID, log []byte, accepted *Envelope) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		var e Event
		for len(log) > 0 {
			f, rest, ok := cutField(log)
			switch {
			case !ok, f.number != fieldKind && e.Kind == 0, f.number == fieldKind && (f.uint == 0 || f.uint >= uint64(kindEnd)):
				yield(nil, ErrCorrupt)
				return
			case f.number == fieldEnvelope && e.Kind == KindAccepted && accepted != nil:
				e.Envelope, accepted = accepted, nil
			case f.number == fieldEnvelope:
				e.Envelope = new(Envelope)
			case f.number != fieldKind:
				e.set(f, id.Time())
			case e.Kind != 0 && !yield(&e, nil):
				return
			default:
				if e.Kind != 0 {
					accepted = nil
				}
				e = Event{Kind: Kind(f.uint)}
			}
			log = rest
		}
		if e.Kind != 0 {
			yield(&e, nil)
		}
	}
}

// Fold applies the events in a log to m, which then shares the log's memory.
func (m *Message) Fold(log []byte) error {
	var envelope *Envelope
	if m.Events == 0 {
		envelope = &m.Envelope // where it would be copied to
	}
	for e, err := range events(m.ID, log, envelope) {
		if err == nil {
			_, err = m.Apply(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
