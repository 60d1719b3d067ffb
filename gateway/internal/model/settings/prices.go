package settings

import (
	"iter"
	"maps"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/pricelists"
)

// PriceList returns the list with a name, or nil. One that is named but has yet to be stored is empty, so that nothing is sent unpriced.
func (s *Snapshot) PriceList(name string) *price.List { return s.priceLists[name] }

// PriceListNames yields those of all lists, in no order.
func (s *Snapshot) PriceListNames() iter.Seq[string] { return maps.Keys(s.priceLists) }

// addPrices gives each account and carrier the list that it names. A list of the file hides a stored one.
func (s *Snapshot) addPrices(stored pricelists.Set) {
	s.Currency, s.StoredLists = s.Config.Currency, stored
	s.priceLists = make(map[string]*price.List)
	for name, each := range stored {
		s.priceLists[name] = each.List.WithNetworks(s.Config.Networks())
	}
	for i := range s.Config.PriceLists {
		if p := &s.Config.PriceLists[i]; p.List() != nil {
			s.priceLists[p.Name] = p.List().WithNetworks(s.Config.Networks())
		}
	}
	for _, a := range s.Accounts {
		a.Prices = s.usePriceList(a.Config.PriceList)
	}
	for _, c := range s.Carriers {
		c.Prices = s.usePriceList(c.Config.PriceList)
	}
}

func (s *Snapshot) usePriceList(name string) *price.List {
	if name == "" {
		return nil
	}
	s.Priced = true
	if s.priceLists[name] == nil {
		s.priceLists[name] = price.NewList(name, nil)
	}
	return s.priceLists[name]
}
