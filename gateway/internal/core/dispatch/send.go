package dispatch

import (
	"cmp"
	"errors"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/join"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// errorUnsendable is the error code that an application gets for a message which its link cannot carry.
const errorUnsendable = "001"

// send dispatches as many of r's parts as the link has room for, and returns how many that was.
func (d *Dispatcher) send(tx *db.Tx, r *db.Record, rule *route.Rule, l *attached) (sent int) {
	c := l.carrier
	if r.Expires <= tx.Now() && r.Current().Next(timeline.InFlight) < 0 {
		expire(tx, r)
		return 0
	}
	if !r.Current().Begun() && d.OptOuts.Blocks(tx, d.Settings.Load().Account(r.Account), r.To) {
		tx.Record(r, timeline.Event{
			Kind: timeline.KindClosed, State: timeline.Refused, Refusal: string(refusal.OptedOut), Reason: "the recipient opted out while it waited",
		})
		return 0
	}
	err := d.plan(tx, r, rule, l)
	if errors.Is(err, link.ErrNotWhole) {
		tx.Record(r, timeline.Event{Kind: timeline.KindJoining, Carrier: c.Name, Reason: err.Error()})
		return 0
	}
	if err != nil {
		unsendable(tx, r, rule, c, err)
		return 0
	}
	c.noteSending(tx.Clock())
	for ; r.Current().Next(timeline.Waiting) >= 0; sent++ {
		if _, health := c.link(tx.Clock(), l.bind, r.Node); sent > 0 && health != route.Ready {
			break
		}
		if err := d.sendPart(tx, r, rule, l); err != nil {
			unsendable(tx, r, rule, c, err)
			break
		}
		if a := r.Current(); a.Whole {
			return len(a.Parts)
		}
	}
	return sent
}

func (d *Dispatcher) sendPart(tx *db.Tx, r *db.Record, rule *route.Rule, l *attached) error {
	a := r.Current()
	part := a.Next(timeline.Waiting)
	outgoing, err := l.Prepare(link.Part{Message: r.Message, Index: part, Carrier: l.carrier.Carrier, TLVs: rule.TLVs, Now: tx.Clock()})
	if err != nil {
		return err
	}
	f := &flight{
		message: tx.Pin(r), attempt: len(r.Attempts) - 1, part: part,
		from: cmp.Or(a.From, r.From.Addr), to: cmp.Or(a.To, r.To.Addr), left: tx.Clock(),
	}
	l.carrier.rate.Take(1, tx.Clock())
	l.addFlight(f)
	tx.Record(r, timeline.Event{Kind: timeline.KindDispatched, Attempt: f.attempt, Part: f.part})
	if a.Whole {
		dispatchRest(tx, r, f)
	}
	// Only a part that is known to have left can be known to be in doubt, so the write comes first.
	tx.AfterSync(func() {
		outgoing.Send(func(result link.Result) {
			d.DB.Do(func(tx *db.Tx) { d.Outcomes.record(tx, f, result) })
		})
	})
	return nil
}

// fits reports whether r's attempt can go on at the link. Until a part has left, it follows a change of bind or of rule.
func fits(r *db.Record, rule *route.Rule, l *attached) bool {
	a := r.Current()
	if a == nil || a.Carrier != l.carrier.Name {
		return false
	}
	from, to := rule.RewriteFor(l.carrier.Carrier, r.To)
	return a.Begun() || (a.Bind == l.bind && a.From == from && a.To == to)
}

// plan begins an attempt at the link's carrier, unless the current one can go on. Each further segment may show that it cannot.
func (d *Dispatcher) plan(tx *db.Tx, r *db.Record, rule *route.Rule, l *attached) error {
	a := r.Current()
	goesOn := fits(r, rule, l)
	mayRecut := r.Segments != nil && join.MayRecut(tx)
	goesOn = goesOn && !kindChanged(r, l, mayRecut)
	if goesOn && (!mayRecut || a.Recut) {
		return nil
	}
	plan, err := l.Plan(r.Message, l.carrier.Carrier, mayRecut)
	if err != nil {
		return err
	}
	if !goesOn || plan.Recut || (plan.Style != a.Style && !a.Begun()) {
		d.assign(tx, r, rule, l, plan)
	}
	return nil
}

func (d *Dispatcher) assign(tx *db.Tx, r *db.Record, rule *route.Rule, l *attached, plan timeline.Plan) {
	plan.Bind = l.bind
	plan.From, plan.To = rule.RewriteFor(l.carrier.Carrier, r.To)
	if plan.Recut {
		plan.Reference = d.references.nextBut(r.To.Addr, r.Reference) // the handset may have parts under the sender's
	} else if plan.Parts > 1 && r.Segments == nil {
		plan.Reference = d.references.next(r.To.Addr)
	}
	rule.Took(l.carrier.Name)
	tx.Record(r, timeline.Event{Kind: timeline.KindAssigned, Carrier: l.carrier.Name, Plan: plan, Choice: d.explainPick(tx, r, rule, l.carrier.Name)})
}

// unsendable rejects a message for which the link gave an error, unless another carrier may be able to carry it.
func unsendable(tx *db.Tx, r *db.Record, rule *route.Rule, c *carrier, why error) {
	if errors.Is(why, link.ErrCannotCarry) && passOn(tx, r, rule, c, why) {
		return
	}
	tx.Record(r, timeline.Event{Kind: timeline.KindClosed, State: timeline.Rejected, Error: errorUnsendable, Reason: why.Error()})
}
