package timeline

import "cmp"

// Task is a kind of work that a message can wait for. Its values are stored and never change.
type Task byte

// The tasks.
const (
	Send   Task = iota // a part is ready for a carrier
	Notify             // a notice is owed to the application
	Timer              // something happens when a time passes
	Flight             // a part is unanswered; after a restart it is in doubt
	tasks
)

// Lane is a queue. Whoever can serve its first message can serve all of them,
// so no message waits behind one that is stuck for a reason of its own.
type Lane struct {
	Task     Task
	Priority byte
	Bind     int // with Carrier: where the message's other parts went
	Account  string
	Route    string // for Send, a rule; for Notify, an HTTP endpoint or none
	Avoid    string
	Carrier  string
	Node     string // the only one whose binds will do, if any
}

// ProbePriority is that of the lane of probes, and above any message's.
const ProbePriority = 4

// Entry is a message's place in a lane. Lanes are ordered by Due, then by id.
type Entry struct {
	Lane Lane
	Due  Time // zero if the message does not wait for this task
}

// Agenda holds one entry for each task.
type Agenda [tasks]Entry

// Agenda returns what m waits for. It is empty once the exchange is complete.
func (m *Message) Agenda() (agenda Agenda) {
	for task := range tasks {
		agenda[task] = m.Entry(task)
	}
	return agenda
}

// Entry returns m's place in the lane for one task.
func (m *Message) Entry(task Task) Entry {
	switch a := m.Current(); {
	case task == Send && m.State == Queued && (a == nil || a.Next(Waiting) >= 0):
		lane := Lane{Task: Send, Priority: m.Priority, Account: m.Account, Route: m.Route, Avoid: m.Avoid, Node: m.Node}
		if a.Begun() {
			lane.Carrier, lane.Bind = a.Carrier, a.Bind
		}
		return Entry{lane, max(m.AcceptedAt, m.SendAt, m.RetryAt)}
	case task == Send && m.State == Probing:
		return Entry{Lane{Task: Send, Priority: ProbePriority}, m.AcceptedAt}
	case task == Notify && m.Notified < len(m.Notices):
		lane := Lane{Task: Notify, Account: m.Account}
		if m.Hook != nil {
			lane.Route = m.Hook.Lane
		}
		return Entry{lane, max(m.Notices[m.Notified].At, m.noticeAt)}
	case task == Timer && m.State == Awaiting: // apart, so that no wave of expiries delays a page
		return Entry{Lane{Task: Timer, Priority: 1}, min(cmp.Or(m.Tally.decidedAt, m.RespondBy), m.RespondBy)}
	case task == Timer:
		if due := m.timer(); due != 0 {
			return Entry{Lane{Task: Timer}, due}
		}
	case task == Flight:
		for i := range m.Attempts {
			if m.Attempts[i].Next(InFlight) >= 0 {
				return Entry{Lane{Task: Flight}, m.AcceptedAt}
			}
		}
	}
	return Entry{}
}

func (m *Message) timer() Time {
	var due Time
	switch a := m.Current(); {
	case m.State == Parked:
		due = m.RetryAt
	case m.State == Scheduled:
		due = m.SendAt
	case m.State == Queued && a.Next(InFlight) < 0: // an answer that is on its way is awaited
		due = m.Expires
	case m.State == Sent && a.Next(Taken) >= 0:
		due = a.Due
	}
	if due == 0 || (m.JoinBy != 0 && m.JoinBy < due) {
		return m.JoinBy
	}
	return due
}

// Backlogged reports whether m counts towards its account's backlog.
func (m *Message) Backlogged() bool { return m.State == Scheduled || m.State == Queued }
