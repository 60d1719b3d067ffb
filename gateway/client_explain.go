package gateway

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/prices"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
	"github.com/smsgw/smsgw/gateway/internal/model/pricelists"
)

// Explain is [Explain] with the price lists that the running gateway has stored.
func (c Client) Explain(ctx context.Context, settings *config.Config, live *Status, account, from, to string) (Explanation, error) {
	var needed []string
	for i := range settings.Accounts {
		if a := &settings.Accounts[i]; a.Name == account || len(settings.Accounts) == 1 {
			needed = append(needed, a.PriceList)
		}
	}
	for i := range settings.Carriers {
		needed = append(needed, settings.Carriers[i].PriceList)
	}
	needed = slices.DeleteFunc(needed, func(name string) bool { return name == "" || settings.HasPriceFile(name) })
	stored, err := c.storedLists(ctx, needed)
	if err != nil {
		return Explanation{}, err
	}
	return explain(settings, stored, live, account, from, to)
}

// storedLists returns those of some lists that are stored and have prices.
func (c Client) storedLists(ctx context.Context, names []string) (pricelists.Set, error) {
	if len(names) == 0 {
		return nil, nil
	}
	all, err := c.PriceLists(ctx)
	if err != nil {
		return nil, err
	}
	stored := make(pricelists.Set)
	for _, list := range all.PriceLists {
		if list.Source != prices.FromAPI || list.Destinations == 0 || !slices.Contains(names, list.Name) {
			continue
		}
		var file bytes.Buffer
		if err := c.ExportPriceList(ctx, list.Name, &file); err != nil {
			return nil, err
		}
		read, err := sheet.Read(file.Bytes(), sheet.Options{})
		if err != nil {
			return nil, fmt.Errorf("reading the price list %q: %w", list.Name, err)
		}
		stored[list.Name] = &pricelists.Stored{List: read.List(list.Name)}
	}
	return stored, nil
}
