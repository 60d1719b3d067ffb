package engine

import (
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/core/guard"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// tidyEvery is how often the policies that remember traffic save what is due, and let go of what is old.
const tidyEvery = time.Minute

// Protection keeps the state of the policies that remember an account's traffic: the limits for each handset, and the pumping guards.
type Protection struct {
	db       *db.DB
	settings *settings.Current
	limits   *admit.HandsetLimits
	guards   *guard.Guards

	hasReported bool // it is used only in transactions
}

// ProtectionReport is what the journals of a cluster tell each other of that traffic.
type ProtectionReport struct {
	// Started asks the others to report again what a journal has missed.
	Started  bool                  `json:"started,omitempty"`
	Handsets []admit.HandsetReport `json:"handsets,omitempty"`
	Guarded  []guard.Report        `json:"guarded,omitempty"`
}

// recall brings back what was known before a restart or a takeover. What cannot be read is no reason to stop sending.
func (p *Protection) recall() {
	ctx := context.Background()
	err := p.guards.Recall(ctx)
	for _, a := range p.settings.Load().Accounts {
		if a.LimitsHandsets() {
			err = errors.Join(err, p.limits.Recall(ctx, p.db, a))
		}
	}
	if err != nil {
		p.db.Logger.Error("the limits for each handset and the pumping guard leave out some earlier messages", "error", err)
	}
}

func (p *Protection) tidyRegularly(ctx context.Context) {
	for ticks := time.Tick(tidyEvery); ; {
		select {
		case <-ticks:
		case <-p.guards.Urgent():
		case <-ctx.Done():
			return
		}
		p.db.Do(func(tx *db.Tx) { p.limits.Tidy(tx, p.settings.Load()) })
		if err := p.guards.Tidy(ctx); err != nil && ctx.Err() == nil {
			p.db.Logger.Error("a pumping guard was not saved", "error", err)
		}
	}
}

// saveAll spares the next start from reading messages, and keeps what only the other journals have told.
func (p *Protection) saveAll() {
	if err := p.guards.SaveAll(context.Background()); err != nil {
		p.db.Logger.Error("a pumping guard was not saved", "error", err)
	}
}

// Forget removes all that is remembered of a handset, given the forms of its number. It returns once that is on the disk.
func (p *Protection) Forget(ctx context.Context, forms []string) error {
	if err := p.guards.Forget(ctx, forms); err != nil {
		return err
	}
	return p.db.Commit(ctx, func(*db.Tx) error {
		for _, form := range forms {
			p.limits.Forget(form)
		}
		return nil
	})
}

// Guards returns how the pumping guards stand.
func (p *Protection) Guards() (all []guard.Status) {
	p.db.Do(func(tx *db.Tx) { all = p.guards.Status(tx.Now()) })
	return all
}

// Incidents is [guard.Guards.Incidents].
func (p *Protection) Incidents(account string) (all []pumping.Incident) {
	p.db.Do(func(*db.Tx) { all = p.guards.Incidents(account) })
	return all
}

// report returns nil if there is no news.
func (p *Protection) report() *ProtectionReport {
	started := !p.hasReported
	handsets := p.limits.Report()
	guarded := p.guards.Report()
	p.hasReported = true
	if !started && handsets == nil && guarded == nil {
		return nil
	}
	return &ProtectionReport{Started: started, Handsets: handsets, Guarded: guarded}
}

func (p *Protection) hear(tx *db.Tx, journal uint16, r *ProtectionReport) {
	if r == nil {
		return
	}
	if r.Started {
		p.limits.ReportAnew()
	}
	for _, news := range r.Handsets {
		if a := p.settings.Load().Account(news.Account); a != nil && a.LimitsHandsets() {
			p.limits.Hear(tx, journal, a, news)
		}
	}
	p.guards.Hear(r.Guarded)
}
