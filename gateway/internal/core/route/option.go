package route

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Option is one of a rule's carriers, as it stands for one message.
type Option struct {
	settings.Target
	Country string // of the number that it would get
	Health  Health

	// Cost is that of one part, if HasCost.
	Cost    price.Quote
	HasCost bool
	// AtLoss is set if the rule refuses a loss, and the cost is above the price or is not known.
	AtLoss bool
	// PassedOver is set if it delivers too little to the country.
	PassedOver bool

	trialDue  bool // it is to get a message all the same
	preferred bool // it could have had the message, were it not passed over
}

// Path returns the one that the message would take.
func (o *Option) Path() Path { return Path{Carrier: o.Name, Country: o.Country} }

// Subject is what a choice needs to know of a message.
type Subject struct {
	To timeline.Address
	// Price is what the account pays for one part, if Priced.
	Price  price.Amount
	Priced bool
}

// SubjectOf returns that of a message as it was accepted.
func SubjectOf(m *timeline.Envelope) Subject {
	parts := max(m.Units, 1)
	if m.Total > 0 { // the application has cut it, so the price is that of one segment
		parts = 1
	}
	return Subject{To: m.To, Price: price.Amount(m.Price / int64(parts)), Priced: m.Priced}
}

// Options appends the rule's carriers with their costs, by tier. Each is ready, and none is passed over.
func (r *Rule) Options(options []Option, s *settings.Snapshot, m Subject, clock time.Time) []Option {
	if r.shares == nil {
		r.makeShares()
	}
	for _, share := range r.shares {
		o := Option{Target: share.Target}
		if c := s.Carrier(share.Name); c != nil {
			_, sentAs := r.RewriteFor(c, m.To)
			digits := number.International(m.To, sentAs)
			o.Country = number.Of(digits)
			o.Cost, o.HasCost = c.Prices.Lookup(digits, clock)
		}
		o.AtLoss = r.RefuseLoss && m.Priced && (!o.HasCost || o.Cost.Price > m.Price)
		options = append(options, o)
	}
	return options
}

// AddDelivery marks the options that deliver too little.
func (d *Deliveries) AddDelivery(options []Option, clock time.Time) {
	for i := range options {
		options[i].PassedOver, options[i].trialDue = d.standing(options[i].Path(), clock)
	}
}

// AtLossReason is what an account is told of a message that its route refuses to send at a loss. It gives away no cost.
const AtLossReason = "this number cannot be served at the account's price"

// Affords reports whether a message could go without a loss to some carrier beside those to avoid and the current one.
func (r *Rule) Affords(s *settings.Snapshot, m Subject, avoid, current string, clock time.Time) bool {
	if !r.RefuseLoss {
		return true
	}
	var room [8]Option
	for _, o := range r.Options(room[:0], s, m, clock) {
		if !o.AtLoss && o.Name != current && !timeline.Avoids(avoid, o.Name) {
			return true
		}
	}
	return false
}

// RewriteFor returns the sender and the recipient after the route's changes and a carrier's, or "" for one that is unchanged.
func (r *Rule) RewriteFor(c *settings.Carrier, to timeline.Address) (newFrom, newTo string) {
	newFrom, newTo = r.Rewrite(to.Addr)
	if newTo != "" {
		to = timeline.Address{Addr: newTo}
	}
	if changed := number.Rewrite(c.Rewrites, to); changed != to {
		newTo = changed.Addr
	}
	return newFrom, newTo
}
