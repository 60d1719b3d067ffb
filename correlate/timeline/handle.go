package timeline

import "strconv"

// A handle is a key by which the gateway itself finds a record, as opposed to a
// search. A record has its handles from its first event; it can lose them, but gains none.

// Handles yields m's handles as it stands.
func (m *Message) Handles(yield func(string) bool) {
	_ = (m.JoinBy == 0 || yield(m.Joining())) &&
		(m.RequestKey == "" || yield(RequestHandle(m.Account, m.RequestKey))) &&
		(!m.Asks() || yield(AskHandle(m.To.Key()))) &&
		(m.State != Learned || yield(GuardHandle)) &&
		(m.State != Holding || yield(HoldHandle(m.Origin.Name))) &&
		(m.State != OptedOut || yield(OptOutHandle(m.Account, m.To.Key())))
}

// RequestHandle finds the first message of the request with an idempotency key.
func RequestHandle(account, key string) string { return "request " + account + " " + key }

// AskHandle finds the messages that asked a handset something.
func AskHandle(handset string) string { return "ask " + handset }

// OptOutHandle finds a handset's opt-out while it is in force.
func OptOutHandle(account, handset string) string { return "opt-out " + account + " " + handset }

// HoldHandle finds the hold on something while it is in force.
func HoldHandle(subject string) string { return "hold " + subject }

// Asks reports whether m is a message that wants an answer.
func (m *Message) Asks() bool { return m.Direction == Outbound && (m.Place > 0 || m.Code != "") }

// JoinKey is the handle that all segments of one message share. origin is the account or carrier that sent them.
func (e *Envelope) JoinKey(d Direction, origin string) string {
	place := strconv.Itoa(int(e.Reference)<<16 | int(e.Total)<<8 | int(d))
	return place + " " + e.To.Key() + " " + e.From.Key() + " " + origin
}

// Joining returns the join key while segments are awaited, and otherwise "".
func (m *Message) Joining() string {
	switch {
	case m.JoinBy == 0:
		return ""
	case m.Direction == Inbound:
		return m.JoinKey(Inbound, m.Origin.Carrier)
	default:
		return m.JoinKey(Outbound, m.Account)
	}
}
