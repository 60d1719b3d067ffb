package settings

import "github.com/smsgw/smsgw/gateway/internal/model/price"

// PriceList returns the list with a name, or nil.
func (s *Snapshot) PriceList(name string) *price.List { return s.priceLists[name] }

// addPrices gives each account and carrier the list that it names.
func (s *Snapshot) addPrices() {
	s.Currency = s.Config.Currency
	s.priceLists = make(map[string]*price.List)
	for i := range s.Config.PriceLists {
		p := &s.Config.PriceLists[i]
		s.priceLists[p.Name] = p.List()
	}
	for _, a := range s.Accounts {
		a.Prices = s.usePriceList(a.Config.PriceList)
	}
	for _, c := range s.Carriers {
		c.Prices = s.usePriceList(c.Config.PriceList)
	}
}

// usePriceList returns nil for no name. A list that is missing is an empty one, so that nothing is sent unpriced.
func (s *Snapshot) usePriceList(name string) *price.List {
	if name == "" {
		return nil
	}
	s.Priced = true
	if list := s.priceLists[name]; list != nil {
		return list
	}
	return price.NewList(name, nil)
}
