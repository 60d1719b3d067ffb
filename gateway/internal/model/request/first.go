package request

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
)

const (
	// takerPlaceholder stands, in the text to the others, for the handset that accepted first.
	takerPlaceholder = "{taker}"
	// longestTaker is what it counts as until that is known.
	longestTaker = "999999999999999"
)

func (d *Draft) checkFirstToAccept() *refusal.Refusal {
	switch {
	case d.FirstToAccept && len(d.OnPartialResponse) > 0:
		return invalid("on_partial_response", "with first_to_accept one acceptance is enough, so this is never sent")
	case d.TextToOthers == "":
		return nil
	case !d.FirstToAccept:
		return invalid("first_to_accept", "it is missing, and text_to_others needs it")
	}
	var m timeline.Envelope
	if refused := setText(&m, strings.ReplaceAll(d.TextToOthers, takerPlaceholder, longestTaker), false); refused != nil {
		return refused.In("text_to_others")
	}
	if (len(m.Content.Data)+len(d.CallbackURL))*len(d.To) > maxVolume {
		return invalid("text_to_others", "it, times the recipients, is over 16 MiB")
	}
	return nil
}

// AsksFirstToAccept reports whether the request itself has first_to_accept, at any depth, as opposed to a policy.
func (o *Order) AsksFirstToAccept() bool {
	own := o.Ask != nil && o.Ask.Question.FirstToAccept && !o.Ask.plan.Template
	return own || slices.ContainsFunc(o.FollowUps, (*Order).AsksFirstToAccept)
}

// tellOthers returns the text, if there is one, for those who did not take it. It leaves out whoever never got the question.
func (r Reader) tellOthers(p plan, tally *timeline.Tally, original func() *timeline.Message) []FollowUp {
	var others []timeline.Address
	for i, handset := range p.Handsets {
		if v := tally.Answers[i].Verdict; i+1 != tally.TakenBy && v != timeline.Unreachable && v != timeline.Withdrawn {
			others = append(others, handset)
		}
	}
	if f := r.othersOrder(p, tally.Answers[tally.TakenBy-1].Handset, others, original); f != nil {
		return []FollowUp{*f}
	}
	return nil
}

// othersOrder returns nil if there is no text for the others, or nobody to send it to.
func (r Reader) othersOrder(p plan, taker string, others []timeline.Address, original func() *timeline.Message) *FollowUp {
	if p.Others == nil || len(others) == 0 {
		return nil
	}
	d := *p.Others
	if p.Template {
		d = quoting([]Draft{d}, original(), takerPlaceholder, taker)[0]
	} else {
		d.Text = strings.ReplaceAll(d.Text, takerPlaceholder, taker)
	}
	for _, to := range others {
		d.To = append(d.To, number.Typed(to))
	}
	r.Pin = p.Pin
	o, refused := r.read(&d, true)
	o.To = others // as the question had them, with their types of number
	return &FollowUp{Order: o, Refusal: refused}
}
