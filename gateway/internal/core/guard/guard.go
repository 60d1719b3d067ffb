// Package guard runs the pumping guard of each account that has one, for one journal. Package pumping has the decision itself.
//
// What a guard has learned is in memory. It is saved now and then as a record of the journal, and a start or a
// takeover goes on from that record with the messages that came after it. In a cluster each journal's guards learn
// from the traffic of all, and each journal counts only its own messages in an incident.
//
// Unless a method says otherwise, it is called in a transaction.
package guard

import (
	"cmp"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

const (
	// recordsFrom is the first format that has a guard's records.
	recordsFrom = 2
	// maxIncidents is how many of its latest incidents an account keeps.
	maxIncidents = 200
)

// Options configure [New].
type Options struct {
	DB       *db.DB
	Settings *settings.Current
	Routes   *route.Current
	// Reports is set in a cluster, where the other journals are told of each message.
	Reports bool
}

// Guards are those of one journal.
type Guards struct {
	options    Options
	accounts   map[string]*account
	unreported []Report
	saving     chan struct{} // holds a token during a save, so that an older state never replaces a newer
	urgent     chan struct{}
}

// account is one account's guard.
type account struct {
	name      string
	guard     *pumping.Guard
	incidents []*pumping.Incident // oldest first

	blocked, marked uint64 // since the start

	record     timeline.ID // that it was last saved in
	savedAt    timeline.Time
	unsaved    int  // messages
	suspicious bool // some of those were suspect
}

// New returns guards that know nothing. [Guards.Recall] comes next.
func New(o Options) *Guards {
	return &Guards{options: o, saving: make(chan struct{}, 1), urgent: make(chan struct{}, 1)}
}

func (g *Guards) named(name string) *account {
	state := g.accounts[name]
	if state == nil {
		if g.accounts == nil {
			g.accounts = make(map[string]*account)
		}
		state = &account{name: name, guard: new(pumping.Guard)}
		g.accounts[name] = state
	}
	return state
}

func (g *Guards) of(a *settings.Account) *account {
	state := g.named(a.Name)
	state.guard.Learning = a.PumpingLearning
	return state
}

// Of returns an account's guard, to judge with.
func (g *Guards) Of(a *settings.Account) *pumping.Guard { return g.of(a).guard }

// Learn takes note of a message that this journal has accepted, or has refused for its suspicion.
func (g *Guards) Learn(tx *db.Tx, a *settings.Account, m *timeline.Envelope, s pumping.Sighting) {
	state := g.of(a)
	if began := g.learnOwn(a, m, s); began {
		announce(tx, a, s.Suspicion)
	}
	if s.Blocked {
		state.blocked++
	} else if s.Suspicion != nil {
		state.marked++
	}
	g.report(a, s)
}

// learnOwn reports whether the message begins an incident.
func (g *Guards) learnOwn(a *settings.Account, m *timeline.Envelope, s pumping.Sighting) (began bool) {
	incident, began := g.learn(a, s)
	if incident != nil {
		incident.Reason = cmp.Or(incident.Reason, s.Suspicion.Reason)
		incident.Add(s.At, s.Blocked, g.cost(a, m, s.To, s.At))
	}
	return began
}

// learn returns the incident of a suspect message, and whether it has just begun.
func (g *Guards) learn(a *settings.Account, s pumping.Sighting) (incident *pumping.Incident, began bool) {
	state := g.of(a)
	state.unsaved++
	if state.unsaved == saveMessages {
		g.saveSoon()
	}
	if s.Suspicion == nil && a.Ranges.Decide(s.To).Action == pumping.Allow {
		state.guard.Trust(s.To, s.At)
		return nil, false
	}
	state.guard.Learn(s.To, s.At, s.Suspicion)
	if s.Suspicion == nil {
		return nil, false
	}
	state.suspicious = true
	for _, incident := range slices.Backward(state.incidents) {
		if incident.Continues(s.Suspicion.Range, s.At) {
			return incident, false
		}
	}
	incident = pumping.NewIncident(a.Name, *s.Suspicion, s.At)
	state.incidents = append(state.incidents[max(len(state.incidents)+1-maxIncidents, 0):], incident)
	g.saveSoon()
	return incident, true
}

// cost returns the least that a carrier of the message's route charges for it, or else what the account pays, or else nil.
func (g *Guards) cost(a *settings.Account, m *timeline.Envelope, to number.Destination, at timeline.Time) *price.Amount {
	var prices []price.Amount
	quote := func(list *price.List) {
		if q, ok := list.Lookup(to.Digits, at.UTC()); ok {
			prices = append(prices, q.Price)
		}
	}
	if rule, _ := g.options.Routes.Load().ByKey(m.Route); rule != nil {
		for _, target := range rule.Carriers {
			if c := g.options.Settings.Load().Carrier(target.Name); c != nil {
				quote(c.Prices)
			}
		}
	}
	if prices == nil {
		quote(a.Prices)
	}
	if prices == nil {
		return nil
	}
	return new(slices.Min(prices) * price.Amount(m.Units))
}

// announce owes the account's webhook the news of an incident.
func announce(tx *db.Tx, a *settings.Account, s *timeline.Suspicion) {
	if hook := a.PumpingHook(); hook != nil && tx.Format() >= recordsFrom {
		about := &timeline.Envelope{Account: a.Name, Hook: hook, Suspicion: s}
		tx.Record(tx.New(), timeline.Event{Kind: timeline.KindSuspected, Envelope: about, Name: string(a.Pumping)})
	}
}
