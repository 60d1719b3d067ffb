package guard

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Status is one account's guard at one moment.
type Status struct {
	Account string
	Mode    settings.PumpingMode

	// It is learning until that time, and until it has seen that many more messages. The time is zero before its first.
	Learning      bool
	LearnsUntil   time.Time
	LacksMessages int

	Blocked, Marked uint64 // by this journal, since the start
}

// Status returns the guards that are on.
func (g *Guards) Status(now timeline.Time) (all []Status) {
	for _, a := range g.options.Settings.Load().Accounts {
		if !a.HasGuard() {
			continue
		}
		state := g.of(a)
		s := Status{Account: a.Name, Mode: a.Pumping, Blocked: state.blocked, Marked: state.marked}
		s.LearnsUntil, s.LacksMessages = state.guard.LearnsUntil()
		s.Learning = state.guard.IsLearning(now)
		all = append(all, s)
	}
	return all
}

// Incidents returns what this journal has of an account's incidents or, for "", of everyone's.
func (g *Guards) Incidents(account string) (all []pumping.Incident) {
	for name, state := range g.accounts {
		if account == "" || account == name {
			all = append(all, state.cloneIncidents()...)
		}
	}
	return all
}

func (state *account) cloneIncidents() (all []pumping.Incident) {
	for _, incident := range state.incidents {
		all = append(all, incident.Clone())
	}
	return all
}
