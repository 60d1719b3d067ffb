package admit

import (
	"fmt"

	"github.com/smsgw/smsgw/gateway/internal/core/ratelimit"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Rates is the policy of an account's rate. It slows applications down, so it spares
// what the gateway sends itself, which would be lost instead. It is used only in transactions.
type Rates struct {
	accounts map[string]*ratelimit.Limiter // of those that have had a rate
}

func (p *Rates) limiter(a *settings.Account) *ratelimit.Limiter {
	l := p.accounts[a.Name]
	if l == nil {
		if p.accounts == nil {
			p.accounts = make(map[string]*ratelimit.Limiter)
		}
		l = new(ratelimit.Limiter)
		p.accounts[a.Name] = l
	}
	l.Set(a.Rate)
	return l
}

func hasRate(r *Request) bool {
	return r.Origin == Application && r.Account.Rate.PerSecond > 0 && r.Parts() > 0
}

// Check implements [Policy].
func (p *Rates) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	if hasRate(r) && p.limiter(r.Account).Delay(r.Parts(), tx.Clock()) > 0 {
		return refusal.New(refusal.RateExceeded, fmt.Sprintf("the account's rate of %g parts a second is exceeded", r.Account.Rate.PerSecond))
	}
	return nil
}

// Charge implements [Policy].
func (p *Rates) Charge(tx *db.Tx, r *Request) {
	if hasRate(r) {
		p.limiter(r.Account).Take(r.Parts(), tx.Clock())
	}
}

// Report returns the parts that each account has taken under its rate since the last report.
func (p *Rates) Report() map[string]int {
	taken := make(map[string]int)
	for name, l := range p.accounts {
		if parts := l.Report(); parts > 0 {
			taken[name] = parts
		}
	}
	return taken
}

// Hear takes what another journal reports of an account.
func (p *Rates) Hear(tx *db.Tx, a *settings.Account, parts int) {
	p.limiter(a).Charge(parts, tx.Clock())
}
