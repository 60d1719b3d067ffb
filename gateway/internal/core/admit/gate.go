// Package admit is the one gate for outbound messages: those from SMPP and from each HTTP
// interface, a service's replies, follow-ups, replacements and dry runs.
//
// Each becomes a [Request], which every [Policy] checks, with no effect. Once all agree, each
// is charged and the messages are recorded, in the same transaction.
package admit

import (
	"cmp"
	"maps"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// A Policy is one rule about who may send what. Its methods are called in a transaction.
type Policy interface {
	// Check refuses the whole request by returning a refusal, or single messages through [Request.Refuse]. It changes no state.
	Check(*db.Tx, *Request) *refusal.Refusal
	// Charge is called once every policy has agreed, just before the request is recorded.
	Charge(*db.Tx, *Request)
}

// A Prefetcher is a policy whose check reads stored records. It makes the same reads first, outside the transaction.
type Prefetcher interface {
	Prefetch(db.Reader, *Request)
}

// free is part of a policy that has nothing to charge.
type free struct{}

func (free) Charge(*db.Tx, *Request) {}

// Pacer says when an account is told that its messages are stored.
type Pacer interface {
	Answer(tx *db.Tx, account string, done func(error))
}

// Options configure [New].
type Options struct {
	DB       *db.DB
	Settings *settings.Current
	Routes   *route.Current
	OptOuts  OptOuts
	Guards   Guards
	Nodes    Nodes // nil for a single gateway
	Pacer    Pacer
	Credit   Credit
	// Closed returns why the gateway takes no messages at present, or nil. It must refuse if the journal is not writable.
	Closed func(writable bool) *refusal.Refusal
	// Status returns the SMPP status that a refusal's timeline shows beside its code.
	Status func(refusal.Code) uint32
}

// Gate admits the messages of one journal.
type Gate struct {
	Options
	// Caps and Rates are the policies that the journals of a cluster report on to each other.
	Caps  *Caps
	Rates *Rates

	// HandsetLimits are too, and the engine recalls their counts at a start.
	HandsetLimits *HandsetLimits

	policies []Policy
	refusals refusals
}

// New returns a gate.
func New(o Options) *Gate {
	g := &Gate{Options: o, Caps: new(Caps), Rates: new(Rates), HandsetLimits: new(HandsetLimits), refusals: newRefusals(o.Status)}
	// In order. Those that refuse single messages come first, so that the limits count only what is left.
	g.policies = []Policy{
		formatInForce{},
		routing{routes: o.Routes},
		targetNode{nodes: o.Nodes},
		maxParts{},
		optOuts{list: o.OptOuts},
		destinations{},
		g.HandsetLimits,
		pumpingGuard{guards: o.Guards},
		pricing{},
		noLoss{settings: o.Settings, routes: o.Routes},
		g.Caps,
		g.Rates,
		prepaid{credit: o.Credit},
	}
	return g
}

var errNoAccount = refusal.New(refusal.UnknownAccount, "the account no longer exists")

// checkAccepting returns the account, or why nothing can be taken from it now.
func (g *Gate) checkAccepting(name string) (*settings.Account, *refusal.Refusal) {
	if closed := g.Closed(true); closed != nil {
		return nil, closed
	}
	if a := g.Settings.Load().Account(name); a != nil {
		return a, nil
	}
	return nil, errNoAccount
}

func (g *Gate) prefetch(from db.Reader, r *Request) {
	for _, policy := range g.policies {
		if p, ok := policy.(Prefetcher); ok {
			p.Prefetch(from, r)
		}
	}
	for _, f := range r.followUps {
		g.prefetch(from, f)
	}
}

// check asks every policy. A fault in a follow-up comes before a limit, since trying again would not cure it.
func (g *Gate) check(tx *db.Tx, r *Request) *refusal.Refusal {
	refused := g.checkAlone(tx, r)
	if refused != nil && refused.Field != "" {
		return refused
	}
	for _, f := range r.followUps {
		if refused := g.checkAlone(tx, f); refused != nil {
			return refused
		}
	}
	return refused
}

func (g *Gate) checkAlone(tx *db.Tx, r *Request) *refusal.Refusal {
	for _, policy := range g.policies {
		if refused := cmp.Or(policy.Check(tx, r), r.fault); refused != nil {
			return refused
		}
	}
	return nil
}

// admit checks a request, and charges it if it passes.
func (g *Gate) admit(tx *db.Tx, r *Request) *refusal.Refusal {
	if refused := g.check(tx, r); refused != nil {
		return refused
	}
	for _, policy := range g.policies {
		policy.Charge(tx, r)
	}
	return nil
}

// Refusals returns how many messages and requests have been refused with each code. It is called in a transaction.
func (g *Gate) Refusals() map[refusal.Code]uint64 { return maps.Clone(g.refusals.counts) }
