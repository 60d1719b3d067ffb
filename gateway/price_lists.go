package gateway

import "github.com/smsgw/smsgw/gateway/internal/model/pricelists"

// storedPriceLists returns those that the documents have. The caller holds g.mu.
func (g *Gateway) storedPriceLists() pricelists.Set {
	var known pricelists.Set
	if g.settings != nil {
		known = g.settings.StoredLists
	}
	lists := known.With(g.documents)
	for _, list := range lists {
		if list.Fault != nil {
			g.options.Log.Error("a price list is not in force", "error", list.Fault)
		}
	}
	return lists
}
