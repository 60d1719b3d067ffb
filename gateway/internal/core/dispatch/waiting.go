package dispatch

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Awaited returns the carriers that a queued or scheduled message waits for.
func (d *Dispatcher) Awaited(tx *db.Tx, m *timeline.Message) []string {
	if a := m.Current(); a.Begun() {
		return []string{a.Carrier}
	}
	rule, _ := d.Routes.Load().For(m)
	return rule.Awaited(func(name string) route.Health { return d.Carriers.health(name, tx.Clock(), "") }, m.Avoid)
}

// Obstacle is an account or a carrier that sends nothing at present.
type Obstacle struct {
	shared.Subject
	Held
	Health route.Health // of a carrier
}

// Obstacles returns what keeps a queued message from leaving: its paused account, or else all the
// carriers that it waits for. It returns none if one of those works, and so will take it in its turn.
func (d *Dispatcher) Obstacles(tx *db.Tx, m *timeline.Message) (all []Obstacle) {
	account := shared.Account(m.Account)
	if held := d.Carriers.Holds.Describe(account); held.Hold != shared.NoHold {
		return []Obstacle{{Subject: account, Held: held}}
	}
	for _, name := range d.Awaited(tx, m) {
		o := Obstacle{Subject: shared.Carrier(name), Health: d.Carriers.byName[name].shownHealth(tx.Clock())}
		o.Held = d.Carriers.Holds.Describe(o.Subject)
		if o.Hold == shared.Draining && m.Current().Begun() { // it finishes what it has begun
			o.Held = Held{}
		}
		if o.Hold == shared.NoHold && o.Health < route.Failing {
			return nil
		}
		all = append(all, o)
	}
	return all
}
