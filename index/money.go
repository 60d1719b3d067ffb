package index

import "github.com/smsgw/smsgw/correlate/timeline"

func (shown *Message) addMoney(m *timeline.Message) {
	if m.Priced {
		shown.Price = timeline.Decimal(m.Charge)
	}
	if m.Costed {
		shown.Cost = timeline.Decimal(m.Cost)
	}
}

// addMoney shows an event's cost, and by how much it has changed the message's charge.
func (shown *Event) addMoney(e *timeline.Event, change int64) {
	if change > 0 {
		shown.Price = timeline.Decimal(change)
	} else if change < 0 {
		shown.Refund = timeline.Decimal(-change)
	}
	if e.Costed {
		shown.Cost = timeline.Decimal(e.Cost)
	}
}
