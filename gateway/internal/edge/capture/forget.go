package capture

import (
	"regexp"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
)

// Forget removes the PDUs that name a handset, given the forms of its number. Those that name no handset, and so may be about it, lose their text.
func (s *Store) Forget(forms []string) {
	erased := withOwnCountrysForms(forms)
	for _, b := range s.all() {
		b.mu.Lock()
		b.http.forget(erased)
		b.log.edit(func(r record) bool {
			p, _ := r.decode() // as far as it goes
			addresses := addressesOf(p.Body)
			if erased.isIn(addresses, r.frame()) {
				return false
			}
			if len(addresses) < 2 || (addresses[0].Addr == "" && commandOf(r.frame()) == smpp.CmdDeliverSM) || r.length() > len(r.frame()) {
				r.hideText()
			}
			return true
		})
		b.mu.Unlock()
	}
}

// A formList is the forms of one handset's number.
type formList []string

// withOwnCountrysForms adds the national forms, which a carrier may use in a receipt whatever the settings say.
func withOwnCountrysForms(forms []string) formList {
	all := slices.Clone(forms)
	for _, form := range forms {
		if home, _ := plan.Of(form); plan.IsPossible(form) {
			home.Forms(form, func(national string) {
				if !plan.IsMobile(national) { // or it may be a handset abroad
					all = append(all, national)
				}
			})
		}
	}
	return all
}

var longNumber = regexp.MustCompile(`[0-9]{8,}`)

// isIn reports whether a PDU has the handset among its addresses, or quotes its number anywhere else.
func (h formList) isIn(addresses []smpp.Address, frame []byte) bool {
	has := func(typed string) bool { return slices.Contains(h, timeline.AddressKey(typed)) }
	if slices.ContainsFunc(addresses, func(a smpp.Address) bool { return has(a.Addr) }) {
		return true
	}
	for _, found := range longNumber.FindAll(frame, -1) {
		digits := string(found)
		isAddress := slices.ContainsFunc(addresses, func(a smpp.Address) bool { return strings.HasSuffix(a.Addr, digits) })
		if !isAddress && (has(digits) || has(digits[1:])) { // the length that goes before a text may look like a digit
			return true
		}
	}
	return false
}

func addressesOf(body smpp.Body) (addresses []smpp.Address) {
	switch b := body.(type) {
	case *smpp.SubmitSM:
		return []smpp.Address{b.Source, b.Dest}
	case *smpp.DeliverSM:
		return []smpp.Address{b.Source, b.Dest}
	case *smpp.DataSM:
		return []smpp.Address{b.Source, b.Dest}
	case *smpp.CancelSM:
		return []smpp.Address{b.Source, b.Dest}
	case *smpp.AlertNotification:
		return []smpp.Address{b.Source, b.ESME}
	case *smpp.QuerySM:
		return []smpp.Address{b.Source}
	case *smpp.ReplaceSM:
		return []smpp.Address{b.Source}
	case *smpp.SubmitMulti:
		addresses = append(addresses, b.Message.Source)
		for _, dest := range b.Dests {
			addresses = append(addresses, dest.Address)
		}
	case *smpp.SubmitMultiResp:
		for _, failed := range b.Unsuccessful {
			addresses = append(addresses, failed.Dest)
		}
	}
	return addresses
}
