package engine

import (
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Report is what the journals of a cluster tell each other, so that limits hold for
// all of them together. Each may use a whole rate, and is charged for what the others used.
type Report struct {
	Journal  uint16               `json:"journal"`
	Accounts map[string]int       `json:"accounts,omitempty"` // parts taken under a rate since the last report
	Carriers map[string]int       `json:"carriers,omitempty"`
	Uses     map[string]admit.Use `json:"uses,omitempty"` // of the accounts with a cap or a bounded backlog
	Wants    []dispatch.Want      `json:"wants,omitempty"`

	Protection *ProtectionReport `json:"protection,omitempty"`

	Deliveries []route.DeliveryNews `json:"deliveries,omitempty"`
}

// Report returns this journal's news.
func (e *Engine) Report() Report {
	r := Report{Journal: e.db.Number, Uses: make(map[string]admit.Use)}
	e.db.Do(func(tx *db.Tx) {
		r.Accounts = e.gate.Rates.Report()
		r.Protection = e.Protection.report()
		r.Carriers, r.Wants = e.carriers.Report(tx)
		r.Deliveries = e.carriers.Deliveries.Report()
		for _, a := range e.settings.Load().Capped {
			r.Uses[a.Name] = admit.UseOf(tx, a)
		}
	})
	return r
}

// Hear takes another journal's report.
func (e *Engine) Hear(r Report) {
	if r.Journal == e.db.Number {
		return
	}
	e.db.Do(func(tx *db.Tx) {
		for name, parts := range r.Accounts {
			if a := e.settings.Load().Account(name); a != nil {
				e.gate.Rates.Hear(tx, a, parts)
			}
		}
		e.carriers.Hear(tx, r.Carriers)
		e.carriers.Deliveries.Hear(r.Deliveries, tx.Clock())
		e.gate.Caps.Hear(r.Journal, r.Uses)
		e.Protection.hear(tx, r.Journal, r.Protection)
	})
}
