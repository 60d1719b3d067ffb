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
	if due := m.Dues()[task]; due != 0 {
		return Entry{m.Lane(task), due}
	}
	return Entry{}
}

// Dues are the times of an agenda. The lane can change while the time stays only for [Send], and with [Message.PollsNext].
type Dues [tasks]Time

// Dues is [Message.Agenda] without the lanes, which cost far more to make and to compare.
func (m *Message) Dues() (dues Dues) {
	if a := m.Current(); m.State == Queued && (a == nil || a.Next(Waiting) >= 0) && (!m.joining || m.JoinBy == 0) {
		dues[Send] = max(m.AcceptedAt, m.SendAt, m.RetryAt)
	} else if m.State == Probing {
		dues[Send] = m.AcceptedAt
	}
	if m.Notified < len(m.Notices) {
		dues[Notify] = max(m.Notices[m.Notified].At, m.noticeAt)
	}
	dues[Timer] = m.Deadline()
	if m.PollsNext() {
		dues[Timer] = m.Current().PollAt
	}
	for i := range m.Attempts {
		if m.Attempts[i].Next(InFlight) >= 0 {
			dues[Flight] = m.AcceptedAt
		}
	}
	return dues
}

// Lane returns the lane in which m waits, if it waits for that task.
func (m *Message) Lane(task Task) Lane {
	lane := Lane{Task: task}
	switch {
	case task == Send && m.State == Probing:
		lane.Priority = ProbePriority
	case task == Send:
		lane.Priority = m.Priority
		lane.Account = m.Account
		lane.Route = m.Route
		lane.Avoid = m.Avoid
		lane.Node = m.Node
		if a := m.Current(); a.Begun() {
			lane.Carrier, lane.Bind = a.Carrier, a.Bind
		}
	case task == Notify:
		lane.Account = m.Account
		if m.Hook != nil {
			lane.Route = m.Hook.Lane
		}
	case task == Timer && m.State == Awaiting: // apart, so that no wave of expiries delays a page
		lane.Priority = 1
	case task == Timer && m.PollsNext(): // apart, since polls wait for room at their carrier
		lane.Carrier = m.Current().Carrier
		if m.Current().Reroute { // and no failover waits behind a message that has days to go
			lane.Priority = 1
		}
	}
	return lane
}

// PollsNext reports whether m's timer is for a poll of its carrier, which comes before its [Message.Deadline].
func (m *Message) PollsNext() bool {
	if m.State != Sent {
		return false
	}
	a := m.Current()
	return a != nil && a.PollAt != 0 && a.PollAt < m.Deadline()
}

// Deadline returns when the passing of time next changes m, or zero.
func (m *Message) Deadline() Time {
	var due Time
	switch a := m.Current(); {
	case m.State == Awaiting:
		return min(cmp.Or(m.Tally.decidedAt, m.RespondBy), m.RespondBy)
	case m.State == Parked:
		due = m.RetryAt
	case m.State == Scheduled:
		due = m.SendAt
	case m.State == Queued && a.Next(InFlight) < 0: // an answer that is on its way is awaited
		due = m.Expires
	case m.State == Sent && a.Next(Taken) >= 0:
		due = a.Due
		if m.RedactableEarly() {
			due = min(due, m.Expires)
		}
	}
	if due == 0 || (m.JoinBy != 0 && m.JoinBy < due) {
		return m.JoinBy
	}
	return due
}

// Backlogged reports whether m counts towards its account's backlog.
func (m *Message) Backlogged() bool { return m.State == Scheduled || m.State == Queued }
