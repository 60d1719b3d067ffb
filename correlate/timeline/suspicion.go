package timeline

// Suspicion is why the pumping guard took a message for part of an attack.
type Suspicion struct {
	Signal string // which of the guard's signals fired
	Range  string // a country's code, or a + and the first digits of a block
	Reason string // for people, with the figures
}

// set reads a field of the encoding. s is nil if the log is damaged.
func (s *Suspicion) set(f field) {
	switch {
	case s == nil:
	case f.number == 132:
		s.Signal = string(f.bytes)
	case f.number == 133:
		s.Range = string(f.bytes)
	default:
		s.Reason = string(f.bytes)
	}
}

// GuardHandle finds the records of what the pumping guards have learned.
const GuardHandle = "pumping guard"

// beginGuardRecord begins what a guard has learned, or a record that has nothing but the notice of an incident.
func (m *Message) beginGuardRecord(e *Event) {
	m.Direction = Guard
	m.Origin = new(*e)
	if e.Kind == KindLearned {
		m.State = Learned
		return
	}
	m.State = Closed
	m.FinalAt = e.At
	m.owe(Notice{Kind: PumpingNotice, At: e.At})
}
