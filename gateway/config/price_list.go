package config

import (
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
)

// PriceList is one [[price_list]] table.
type PriceList struct {
	Name string `toml:"name" required:"true" doc:"Its name in accounts and carriers."`
	File string `toml:"file" required:"true" path:"true" doc:"The sheet that holds its prices. A reload reads it again."`

	list *price.List
}

// List returns the prices that were read from the file.
func (p *PriceList) List() *price.List { return p.list }

// checkPrices reads the price lists.
func (l *loader) checkPrices(c *Config) {
	top := l.top()
	l.checkCurrency(c)
	names := make(map[string]bool)
	for i := range c.PriceLists {
		at := top.item("price_list", i, c.PriceLists[i].Name)
		l.checkName(c.PriceLists[i].Name, names, at)
		l.readPriceList(c, &c.PriceLists[i], at.key("file"))
	}
}

// checkPriceListNames checks the keys that name a price list.
func (l *loader) checkPriceListNames(c *Config) {
	names := make(map[string]bool)
	for _, p := range c.PriceLists {
		names[p.Name] = true
	}
	check := func(name string, in place) {
		if name != "" && !names[name] {
			l.fault(in.key("price_list"), fmt.Sprintf("there is no price list %q; add a [[price_list]] with that name", name))
		}
	}
	for a, at := range l.eachAccount(c) {
		check(a.PriceList, at)
	}
	for carrier, at := range l.eachCarrier(c) {
		check(carrier.PriceList, at)
	}
}

func (l *loader) checkCurrency(c *Config) {
	c.Currency = strings.ToUpper(strings.TrimSpace(c.Currency))
	if c.Currency != "" && (len(c.Currency) != 3 || strings.Trim(c.Currency, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "") {
		l.fault(l.top().key("currency"), fmt.Sprintf(`currency is %q; use its three letters in ISO 4217, such as "EUR"`, c.Currency))
		c.Currency = ""
	}
}

func (l *loader) readPriceList(c *Config, p *PriceList, at place) {
	file, err := readFile(p.File)
	if err != nil {
		l.report(at, err)
		return
	}
	read, err := sheet.Read(file, sheet.Options{Currency: c.Currency})
	if err != nil {
		l.fault(at, fmt.Sprintf("%s: %v", p.File, err))
		return
	}
	p.list = price.NewList(p.Name, read.Entries)
}
