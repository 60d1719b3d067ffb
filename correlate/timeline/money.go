package timeline

import (
	"fmt"
	"strings"
)

// Amounts of money are whole millionths of the gateway's one currency.
//
// An account is charged a message's price with the event that accepts it. Once the message is final and no
// part of it is in flight, the account gets back the price of the parts that no carrier has taken.
// A part in doubt counts as taken only if it is not sent again, and is thus treated as sent.

// take notes that a carrier has a part of an attempt, and what it charges for that.
func (m *Message) take(a *Attempt, e *Event) {
	a.taken++
	m.Cost += e.Cost
	m.Costed = m.Costed || e.Costed
}

// refund gives back the price of what was never sent, if the time for that has come. It does so only once.
func (m *Message) refund() {
	if m.refunded || !m.State.Final() || m.turnedAway {
		return
	}
	sent := 0
	for i := range m.Attempts {
		a := &m.Attempts[i]
		if a.Next(InFlight) >= 0 {
			return
		}
		sent = max(sent, m.unitsTaken(a))
	}
	m.refunded = true
	m.Unsent = m.Units - sent
	if m.Unsent > 0 {
		m.Charge = m.Charge * int64(sent) / int64(m.Units)
	}
}

// unitsTaken returns how many of the parts that the account pays for an attempt has got to its carrier.
// The carrier's alphabet may have cut the text into more parts, or into fewer.
func (m *Message) unitsTaken(a *Attempt) int {
	if m.Segments != nil && !a.Recut {
		return int(a.taken)
	}
	return (m.Units*int(a.taken) + len(a.Parts) - 1) / len(a.Parts)
}

// noteCredit begins a record about an account's credit. It is complete at once, unless a webhook is to be told.
func (m *Message) noteCredit(e *Event) {
	m.Direction = Credit
	m.State = Closed
	m.FinalAt = e.At
	m.Origin = new(*e)
	if m.Hook != nil {
		m.owe(Notice{Kind: LowBalanceNotice, At: e.At})
	}
}

// Decimal writes an amount of millionths exactly, with at least two decimals.
func Decimal(millionths int64) string {
	const unit, belowCents = 1_000_000, 4
	sign, size := "", uint64(millionths)
	if millionths < 0 {
		sign, size = "-", -size
	}
	text := fmt.Sprintf("%s%d.%06d", sign, size/unit, size%unit)
	cents := len(text) - belowCents
	return text[:cents] + strings.TrimRight(text[cents:], "0")
}
