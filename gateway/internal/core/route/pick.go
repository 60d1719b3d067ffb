package route

import (
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Choice is the carrier for one message.
type Choice struct {
	// Carrier is empty if the message must wait.
	Carrier string

	index int  // in the options, or -1
	trial bool // it is passed over, and gets this message to show whether it has recovered
}

// PerMessage reports whether the rule's choice depends on the message, and so is made by [Rule.Pick].
func (r *Rule) PerMessage() bool { return r.Cheapest || r.WatchDelivery || r.RefuseLoss }

// Pick is [Rule.Choose] among the options for one message. It never takes one at a loss, and
// takes one that is passed over only if no other works, or as a trial. A message that is urgent or has failed before is no trial.
func (r *Rule) Pick(options []Option, avoid string, hurry, urgent bool) Choice {
	if !r.HasOther(avoid, "") {
		avoid = ""
	}
	i, working := r.pickAmong(options, avoid, hurry, func(o *Option) bool { return !o.AtLoss && !o.PassedOver })
	if !working {
		i, _ = r.pickAmong(options, avoid, hurry, func(o *Option) bool { return !o.AtLoss })
	}
	if i < 0 {
		return Choice{index: -1}
	}
	c := Choice{Carrier: options[i].Name, index: i}
	for j := range options {
		o := &options[j]
		o.preferred = j != i && o.PassedOver && !o.AtLoss && (!working || r.ranksWith(o, &options[i]))
		if o.preferred && o.trialDue && o.Health == Ready && !c.trial && !urgent && avoid == "" {
			c = Choice{Carrier: o.Name, index: j, trial: true}
		}
	}
	return c
}

// pickAmong hides from [Rule.next] the options that are not allowed, and those that a cheaper one of their tier comes before.
func (r *Rule) pickAmong(options []Option, avoid string, hurry bool, allowed func(*Option) bool) (i int, working bool) {
	return r.next(avoid, hurry, func(i int) Health {
		o := &options[i]
		if !allowed(o) {
			return Down
		}
		for j := range options {
			other := &options[j]
			takes := allowed(other) && other.Health.takesTurn(hurry) && !timeline.Avoids(avoid, other.Name)
			if takes && !r.ranksWith(o, other) {
				return max(o.Health, Slowed)
			}
		}
		return o.Health
	})
}

// ranksWith reports whether an option comes before another or beside it. One without a cost comes last in its tier.
func (r *Rule) ranksWith(o, other *Option) bool {
	switch {
	case o.Tier != other.Tier:
		return o.Tier < other.Tier
	case !r.Cheapest || !other.HasCost:
		return true
	default:
		return o.HasCost && o.Cost.Price <= other.Cost.Price
	}
}

// Shares returns which part of such messages each option gets, given the choice for one. Trials are left out.
func (r *Rule) Shares(options []Option, c Choice) []float64 {
	shares := make([]float64, len(options))
	if c.index < 0 {
		return shares
	}
	chosen, total := &options[c.index], 0.0
	for i := range options {
		o := &options[i]
		alike := o.Tier == chosen.Tier && o.PassedOver == chosen.PassedOver && r.ranksWith(o, chosen)
		if i == c.index || (alike && !o.AtLoss && o.Health.takesTurn(false)) {
			shares[i] = float64(o.Weight)
			total += shares[i]
		}
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// apartMark follows a rule's key in that of the messages which wait apart.
const apartMark = "/"

// KeyApart returns the key to queue a message under if it must wait while others of its rule need not. It names
// the carriers that the message may not take, so it is shared only with messages that have the same left to them.
func (r *Rule) KeyApart(options []Option) string {
	var excluded uint64
	for i := range options {
		if options[i].AtLoss || options[i].PassedOver {
			excluded |= 1 << (i % 64)
		}
	}
	if excluded == 0 {
		return r.Key
	}
	return r.Key + apartMark + strconv.FormatUint(excluded, 16)
}

// Why tells an operator why a carrier was chosen, with the costs. It returns "" if that is only by tier, health and weight.
func (r *Rule) Why(options []Option, c Choice) string {
	var text strings.Builder
	chosen := &options[c.index]
	switch {
	case c.trial:
		text.WriteString("a trial, to see whether it delivers again")
	case chosen.PassedOver:
		text.WriteString("it delivers too little, but no other carrier does better")
	case r.Cheapest && chosen.HasCost:
		text.WriteString("the cheapest that can take it")
	case r.Cheapest:
		text.WriteString("no carrier with a price can take it")
	case r.KeyApart(options) != r.Key:
		text.WriteString("its turn among those that may take it")
	default:
		return ""
	}
	text.Grow(48 * len(options))
	separator := ": "
	for i := range options {
		text.WriteString(separator)
		options[i].describe(&text, chosen.Tier)
		separator = "; "
	}
	return text.String()
}

func (o *Option) describe(text *strings.Builder, tier int) {
	text.WriteString(o.Name)
	if o.HasCost {
		text.WriteString(" costs ")
		text.WriteString(o.Cost.Price.String())
	} else {
		text.WriteString(" has no price")
	}
	if o.Cost.Highest {
		text.WriteString(" at most")
	}
	if o.Tier != tier {
		text.WriteString(", is in tier " + strconv.Itoa(o.Tier))
	}
	if o.Health > Busy {
		text.WriteString(", is " + o.Health.String())
	}
	if o.PassedOver {
		text.WriteString(", delivers too little")
	}
	if o.AtLoss && o.HasCost {
		text.WriteString(", would be a loss")
	}
}
