package settings

import (
	"cmp"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
)

// Protection is what keeps an account's bill from being run up. The zero value is none.
type Protection struct {
	// Allowed is empty if the account may send anywhere. Denied is its own list, and DeniedToAll the gateway's.
	Allowed, Denied, DeniedToAll number.Places

	RecipientLimit                int
	RecipientPeriod, RepeatPeriod time.Duration

	Pumping         PumpingMode
	PumpingLearning time.Duration
	Ranges          Ranges
}

// PumpingMode is what an account's pumping guard does with a suspect message.
type PumpingMode string

// The modes in which there is a guard.
const (
	MonitorPumping PumpingMode = "monitor"
	BlockPumping   PumpingMode = "block"
)

func newProtection(c *config.Protection, deniedToAll number.Places) Protection {
	p := Protection{
		Allowed: places(c.Countries, c.Prefixes), Denied: places(c.DenyCountries, c.DenyPrefixes), DeniedToAll: deniedToAll,
		RecipientLimit: c.RecipientLimit, RepeatPeriod: c.RepeatPeriod.Duration,
		Pumping: PumpingMode(c.Pumping), PumpingLearning: cmp.Or(c.PumpingLearning.Duration, pumping.DefaultLearning),
	}
	if c.RecipientLimit > 0 {
		p.RecipientPeriod = c.RecipientPeriod.Duration
	}
	return p
}

func places(countries []string, prefixes []config.Prefix) (all number.Places) {
	for _, country := range countries {
		all.AddCountry(country)
	}
	for _, prefix := range prefixes {
		all.AddPrefix(prefix.Digits)
	}
	return all
}

// ListsDestinations reports whether there is anywhere that the account may not send to.
func (p *Protection) ListsDestinations() bool {
	return !p.Allowed.Empty() || !p.Denied.Empty() || !p.DeniedToAll.Empty() || p.Ranges.rules != nil
}

// LimitsHandsets reports whether the account has a limit for each handset, or refuses repeats.
func (p *Protection) LimitsHandsets() bool { return p.RecipientLimit > 0 || p.RepeatPeriod > 0 }

// HasGuard reports whether the account has a pumping guard.
func (p *Protection) HasGuard() bool { return p.Pumping == MonitorPumping || p.Pumping == BlockPumping }

// PumpingHook returns where an incident is told, or nil.
func (a *Account) PumpingHook() *timeline.Hook { return Webhook(a.Config, config.PumpingEvents) }

// Destination returns where the account's message to an address goes.
func (a *Account) Destination(to timeline.Address) number.Destination {
	return a.handsets.Destination(a.Name, a.Config.Country, to)
}
