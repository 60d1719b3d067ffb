package engine

import (
	"cmp"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/smpp"
)

// send dispatches as many of r's parts as the link has room for, and returns how many that was.
func (e *Engine) send(t *turn, r *db.Record, rule *route.Rule, link *Link) (sent int) {
	c := link.carrier
	if r.Expires <= t.now && r.Current().Next(timeline.InFlight) < 0 {
		e.expire(r, t.now)
		return 0
	}
	if !r.Current().Begun() && e.optedOut(e.accounts[r.Account], r.To) {
		e.record(r, t.now, &timeline.Event{Kind: timeline.KindClosed, State: timeline.Refused, Reason: "the recipient opted out while it waited"})
		return 0
	}
	if !fits(r, rule, link) {
		if err := e.assign(r, rule, link, t.now); err != nil {
			e.unsendable(r, t.now, err)
			return 0
		}
	}
	if c.failing() {
		c.probeAt = t.clock.Add(probeEvery)
	}
	for a := r.Current(); a.Next(timeline.Waiting) >= 0; sent++ {
		if _, health := c.link(t, link.bind, r.Node); sent > 0 && health != route.Ready {
			break
		}
		f := &flight{
			message: r.ID, attempt: len(r.Attempts) - 1, part: a.Next(timeline.Waiting),
			from: cmp.Or(a.From, r.From.Addr), to: cmp.Or(a.To, r.To.Addr), left: t.clock,
		}
		pdu, err := pdu.Part(r.Message, f.part, c.Carrier, rule.TLVs, t.clock)
		if err != nil {
			e.unsendable(r, t.now, err)
			break
		}
		if c.rate != nil {
			c.rate.ReserveN(t.clock, 1)
			c.spent++
		}
		link.board(f)
		e.record(r, t.now, &timeline.Event{Kind: timeline.KindDispatched, Attempt: f.attempt, Part: f.part})
		// Only a part that is known to have left can be known to be in doubt, so the write comes first.
		rank := rankOf(r.Message)
		e.book.Then(func() {
			if err := link.send(pdu, rank, func(result smpp.Result) { e.answered(f, result) }); err != nil {
				e.answered(f, smpp.Result{Outcome: smpp.NotSent, Err: err})
			}
		})
	}
	return sent
}

// fits reports whether r's attempt can go on at the link. Until a part has left, it follows a change of bind or of rule.
func fits(r *db.Record, rule *route.Rule, link *Link) bool {
	a := r.Current()
	if a == nil || a.Carrier != link.carrier.Name {
		return false
	}
	from, to := rule.Rewrite(r.To.Addr)
	return a.Begun() || (a.Bind == link.bind && a.From == from && a.To == to)
}

// assign begins an attempt at the link's carrier.
func (e *Engine) assign(r *db.Record, rule *route.Rule, link *Link, now timeline.Time) error {
	plan, err := pdu.Plan(r.Message, link.carrier.Carrier)
	if err != nil {
		return err
	}
	plan.Bind = link.bind
	plan.From, plan.To = rule.Rewrite(r.To.Addr)
	if plan.Parts > 1 && r.Segments == nil {
		plan.Reference = e.references.next(r.To.Addr)
	}
	rule.Took(link.carrier.Name)
	e.record(r, now, &timeline.Event{Kind: timeline.KindAssigned, Carrier: link.carrier.Name, Plan: plan})
	return nil
}

func (e *Engine) unsendable(r *db.Record, now timeline.Time, why error) {
	e.record(r, now, &timeline.Event{
		Kind: timeline.KindClosed, State: timeline.Rejected, Error: statusCode(smpp.StatusInvalidMessageLength), Reason: why.Error(),
	})
}
