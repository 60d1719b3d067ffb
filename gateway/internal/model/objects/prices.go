package objects

import (
	"fmt"
	"slices"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/pricelists"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// priceListFaults refuses an account or a carrier whose price list is neither in the file nor stored.
func priceListFaults(c *config.Config, d *shared.Documents, id ID) []config.Fault {
	name := ""
	if i := slices.IndexFunc(c.Accounts, func(a config.Account) bool { return a.Name == id.Name }); i >= 0 && id.Kind == config.AccountKind {
		name = c.Accounts[i].PriceList
	}
	if i := slices.IndexFunc(c.Carriers, func(c config.Carrier) bool { return c.Name == id.Name }); i >= 0 && id.Kind == config.CarrierKind {
		name = c.Carriers[i].PriceList
	}
	if name == "" || pricelists.Has(d, name) || slices.ContainsFunc(c.PriceLists, func(p config.PriceList) bool { return p.Name == name }) {
		return nil
	}
	return []config.Fault{{Kind: id.Kind, Name: id.Name, Key: "price_list", Text: fmt.Sprintf("there is no price list %q; store it first, or correct the name", name)}}
}

// lostPriceLists returns the faults of the stored objects whose price list only an older file has.
func (s *Set) lostPriceLists(old *Set) (faults []config.Fault) {
	check := func(id ID, list string) {
		named := func(p config.PriceList) bool { return p.Name == list }
		if len(faults) < maxReported && s.live(id) != nil && slices.ContainsFunc(old.Config.PriceLists, named) && !slices.ContainsFunc(s.Config.PriceLists, named) {
			faults = append(faults, priceListFaults(s.Config, s.documents, id)...)
		}
	}
	for i := range s.Config.Accounts {
		check(ID{Kind: config.AccountKind, Name: s.Config.Accounts[i].Name}, s.Config.Accounts[i].PriceList)
	}
	for i := range s.Config.Carriers {
		check(ID{Kind: config.CarrierKind, Name: s.Config.Carriers[i].Name}, s.Config.Carriers[i].PriceList)
	}
	return faults
}
