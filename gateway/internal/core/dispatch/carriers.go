package dispatch

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Carriers are the configured carriers, their links and their health.
type Carriers struct {
	Holds      Holds
	Deliveries route.Deliveries

	all    []*carrier
	byName map[string]*carrier
	wants  map[Want]time.Time // when each was last true
}

// Configure applies new settings. Carriers that remain keep their state.
func (cs *Carriers) Configure(tx *db.Tx, s *settings.Snapshot) {
	cs.Deliveries.Configure(s)
	old := cs.byName
	cs.all = make([]*carrier, len(s.Carriers))
	cs.byName = make(map[string]*carrier, len(s.Carriers))
	for i, configured := range s.Carriers {
		c := old[configured.Name]
		if c == nil {
			c = &carrier{shares: shares{served: make(map[string]uint64)}, troubles: make(map[int]Trouble), lastGood: tx.Clock()}
		}
		c.Carrier = configured
		c.rate.Set(configured.Rate)
		cs.all[i] = c
		cs.byName[c.Name] = c
	}
}

// Attach offers a link for sending, under a number that counts from zero. It returns what withdraws it, in a later transaction.
func (cs *Carriers) Attach(tx *db.Tx, carrier string, bind int, l link.Link) (detach func(*db.Tx)) {
	c := cs.byName[carrier]
	if c == nil || (c.OverHTTP && tx.Format() < suppliersFrom) { // links are attached anew when the format rises
		return func(*db.Tx) {}
	}
	at := l.Location()
	added := &attached{Link: l, carrier: c, bind: bind, node: at.Node, far: at.Far, window: float64(c.Window), answeredAt: tx.Clock()}
	c.links = append(c.links, added)
	tx.Wake()
	return func(tx *db.Tx) {
		added.down = true
		added.forgetIfDown()
		c.lastGood = tx.Clock()
		tx.Wake()
	}
}

// health is how a carrier stands for a message that has not begun to leave.
func (cs *Carriers) health(name string, clock time.Time, node string) route.Health {
	if h, held := route.HealthUnder(cs.Holds.On(shared.Carrier(name))); held {
		return h
	}
	return cs.byName[name].health(clock, node)
}

// wakeForDelays asks for a tick when a rate or a pause that held a message back has ended.
func (cs *Carriers) wakeForDelays(t *db.Tick) {
	for _, c := range cs.all {
		if !c.readyAt.IsZero() {
			t.WakeAt(c.readyAt)
			c.readyAt = time.Time{}
		}
	}
}

// AwaitsResponse reports whether a part that left a carrier's link by that time, and that concerns is true of, is still unanswered.
func (cs *Carriers) AwaitsResponse(carrier string, by time.Time, concerns func(from, to string) bool) bool {
	c := cs.byName[carrier]
	return c != nil && slices.ContainsFunc(c.links, func(l *attached) bool {
		return slices.ContainsFunc(l.flights, func(f *flight) bool { return !f.left.After(by) && concerns(f.from, f.to) })
	})
}

// Idle reports whether no part awaits its answer.
func (cs *Carriers) Idle() bool {
	return !slices.ContainsFunc(cs.all, func(c *carrier) bool {
		return slices.ContainsFunc(c.links, func(l *attached) bool { return len(l.flights) > 0 })
	})
}
