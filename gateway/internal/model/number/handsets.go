package number

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
)

// Handsets tells which forms of a number are one handset, by the countries and the rewrites of one configuration.
//
// A form is a [timeline.AddressKey]. An international form is one handset's alone, but a national one may be shared: 0612345678
// is a mobile number in France and in the Netherlands. So forms are joined only through an international one, and
// the [Party] that used a national form decides which that is. A lookup takes time by the number of distinct rewrites and countries.
// A nil one knows only the form that it is given.
type Handsets struct {
	changes []*prefixChange

	home         *plan.Plan            // the gateway's, or nil
	accountHomes map[string]*plan.Plan // of those that have one
	carrierHomes []*plan.Plan
	allHomes     []*plan.Plan
}

// Party is the account or the carrier that used a number. The zero value is anybody.
type Party struct{ Account, Carrier string }

// NewHandsets takes time by the size of the configuration.
func NewHandsets(c *config.Config) *Handsets {
	h := &Handsets{changes: prefixChanges(c), home: plan.For(c.Country), accountHomes: make(map[string]*plan.Plan)}
	for i := range c.Carriers {
		h.carrierHomes = withPlan(h.carrierHomes, plan.For(c.Carriers[i].Country))
	}
	h.allHomes = withPlan(slices.Clone(h.carrierHomes), h.home)
	for i := range c.Accounts {
		if home := plan.For(c.Accounts[i].Country); home != nil {
			h.accountHomes[c.Accounts[i].Name] = home
			h.allHomes = withPlan(h.allHomes, home)
		}
	}
	return h
}

func withPlan(plans []*plan.Plan, p *plan.Plan) []*plan.Plan {
	if p == nil || slices.Contains(plans, p) {
		return plans
	}
	return append(plans, p)
}

// Forms returns every form that may be the handset's, beginning with the address's own.
// It is for opt-outs and replies, where missing a form does more harm than taking in a shared one.
func (h *Handsets) Forms(p Party, a timeline.Address) []string {
	forms := forms{a.Key()}
	if !h.knowsOthers(forms[0]) {
		return forms
	}
	fuller := h.fullerForms(p, a)
	if len(fuller) == 0 || plan.IsPossible(forms[0]) {
		h.otherForms(forms[0], forms.add, forms.add)
	}
	for _, full := range fuller {
		forms.add(full)
		h.otherForms(full, forms.add, forms.add)
	}
	return forms
}

// Best returns the form to store a handset under: the international one, if there is no doubt about it.
// shared is set if the address may be any of several handsets.
func (h *Handsets) Best(p Party, a timeline.Address) (form string, shared bool) {
	form = a.Key()
	if !h.knowsOthers(form) {
		return form, false
	}
	fuller := h.fullerForms(p, a)
	if len(fuller) == 1 && !plan.IsMobile(form) {
		return fuller[0], false
	}
	return form, len(fuller) > 1
}

// CertainForms returns what an account, or with "" an operator, has typed, and those other forms that can be no other handset's.
// It is for searches and erasure.
func (h *Handsets) CertainForms(account, typed string) []string {
	forms := forms{timeline.AddressKey(typed)}
	if !h.knowsOthers(forms[0]) {
		return forms
	}
	home := h.accountHomes[account]
	if account == "" {
		home = h.home
	}
	read := Reader{Home: home, KeepTON: true}.Recipient(timeline.Address{Addr: strings.TrimSpace(typed)})
	full := read.Addr
	forms.add(full)
	if read.TON != smpp.TONInternational {
		switch fuller := h.fullerForms(Party{Account: account}, read); {
		case len(fuller) > 1:
			return forms
		case len(fuller) == 1:
			full = fuller[0]
			forms.add(full)
		}
	}
	addUnlessShared := func(form string) {
		if !slices.ContainsFunc(h.fullerForms(Party{}, timeline.Address{Addr: form}), func(other string) bool { return other != full }) {
			forms.add(form)
		}
	}
	h.otherForms(full, addUnlessShared, func(form string) {
		if !plan.IsMobile(form) { // 659 123 4567 in the United States is +65 9123 4567 in Singapore
			addUnlessShared(form)
		}
	})
	return forms
}

func (h *Handsets) knowsOthers(form string) bool {
	return h != nil && len(h.changes)+len(h.allHomes) > 0 && form != "" && isDigits(form)
}

// fullerForms returns the international numbers that an address may be short for. A
// national number means what it means to the party or, failing that, to anybody.
func (h *Handsets) fullerForms(p Party, a timeline.Address) forms {
	form := a.Key()
	var fuller forms
	add := func(other string) {
		if isFuller(other, form) {
			fuller.add(other)
		}
	}
	for _, change := range h.changes {
		if change.concerns(p) {
			change.otherForms(form, add)
		}
	}
	if a.TON != smpp.TONInternational || !plan.IsPossible(form) {
		for _, home := range h.homesOf(p) {
			if digits, ok := home.International(form); ok && digits != form {
				fuller.add(digits)
			}
		}
	}
	if len(fuller) == 0 && p != (Party{}) && !plan.IsMobile(form) {
		return h.fullerForms(Party{}, a)
	}
	if slices.ContainsFunc(fuller, plan.BeginsAsMobile) { // German numbers, for one, have almost any length
		return slices.DeleteFunc(fuller, func(full string) bool { return !plan.BeginsAsMobile(full) })
	}
	return fuller
}

// isFuller reports whether other looks like form with its calling code.
func isFuller(other, form string) bool {
	if plan.IsMobile(form) {
		return plan.IsMobile(other) && len(other) > len(form)
	}
	return plan.IsPossible(other) && (len(other) > len(form) || !plan.IsPossible(form))
}

// homesOf returns the plans by which a party's numbers may have yet to be read. A carrier's own has been applied.
func (h *Handsets) homesOf(p Party) []*plan.Plan {
	switch home := h.accountHomes[p.Account]; {
	case p.Carrier != "":
		return nil
	case p.Account == "":
		return h.allHomes
	case home != nil:
		return []*plan.Plan{home}
	default:
		return h.carrierHomes // which its numbers reach as they are
	}
}

// otherForms passes on the forms of a number that are no fuller than it: those that rewrites give, and those that countries write.
func (h *Handsets) otherForms(form string, rewritten, national func(string)) {
	for _, change := range h.changes {
		change.otherForms(form, func(other string) {
			if !isFuller(other, form) {
				rewritten(other)
			}
		})
	}
	if plan.IsPossible(form) {
		for _, home := range h.allHomes {
			home.Forms(form, national)
		}
	}
}

// forms is a set that keeps its order.
type forms []string

func (f *forms) add(form string) {
	if !slices.Contains(*f, form) {
		*f = append(*f, form)
	}
}
