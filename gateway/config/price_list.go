package config

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/price/sheet"
)

// PriceList is one [[price_list]] table.
type PriceList struct {
	Name string `toml:"name" required:"true" doc:"Its name in accounts and carriers."`
	File string `toml:"file" path:"true" doc:"The sheet that holds its prices, in CSV or XLSX. A reload reads it again. Without one, the list is stored through the API, the console or smsgw prices set."`

	Tab         string `toml:"tab" doc:"The worksheet of an XLSX file, if several have prices."`
	PriceColumn string `toml:"price_column" doc:"The name of the column to take, if several have prices."`
	Unit        string `toml:"unit" enum:"whole cents" doc:"What the prices are in, if the sheet does not make it clear."`
	Decimal     string `toml:"decimal" enum:"point comma" doc:"The sheet's decimal mark, which decides whether 1,250 means 1250 or 1.25."`
	DateOrder   string `toml:"date_order" enum:"dmy mdy" doc:"The order of day and month in the sheet's dates, which decides whether 01/02/2027 is in February or January."`

	list *price.List
	sum  [sha256.Size]byte // of the file
}

// List returns the prices that were read from the file, or nil if it names none.
func (p *PriceList) List() *price.List { return p.list }

// networkTable is what networks_file holds.
type networkTable struct {
	networks *price.Networks
	sum      [sha256.Size]byte
}

// Networks returns what was read from networks_file, or nil.
func (c *Config) Networks() *price.Networks { return c.networkTable.networks }

// HasPriceFile reports whether a list is read from a file.
func (c *Config) HasPriceFile(name string) bool {
	return slices.ContainsFunc(c.PriceLists, func(p PriceList) bool { return p.Name == name && p.File != "" })
}

// IsPriceListName reports whether a list may have a name.
func IsPriceListName(name string) bool { return name != "" && isName(name) }

// checkPrices reads the price lists and the table of networks.
func (l *loader) checkPrices(c *Config) {
	top := l.top()
	l.checkCurrency(c)
	l.readNetworks(c, top.key("networks_file"))
	names := make(map[string]bool)
	for i := range c.PriceLists {
		at := top.item("price_list", i, c.PriceLists[i].Name)
		l.checkName(c.PriceLists[i].Name, names, at)
		l.readPriceList(c, &c.PriceLists[i], at.key("file"))
	}
}

// checkPriceListNames warns of a list that the file lacks. That is no fault, since a list can be stored only once the gateway runs.
func (l *loader) checkPriceListNames(c *Config) {
	if l.atRunTime { // such an object is checked against the stored lists
		return
	}
	names := make(map[string]bool)
	for _, p := range c.PriceLists {
		names[p.Name] = true
	}
	warn := func(name string, in place) {
		if name != "" && !names[name] {
			names[name] = true
			c.Warnings = append(c.Warnings, l.describe(in.key("price_list"), fmt.Sprintf(
				"this file has no price list %q, which has no prices unless it is stored; correct the name, or add a [[price_list]] with it", name)))
		}
	}
	for a, at := range l.eachAccount(c) {
		warn(a.PriceList, at)
	}
	for carrier, at := range l.eachCarrier(c) {
		warn(carrier.PriceList, at)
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
	if p.File == "" {
		return
	}
	file, err := readFile(p.File, sheet.MaxSize)
	if err != nil {
		l.report(at, err)
		return
	}
	read, err := sheet.Read(file, sheet.Options{
		Currency: c.Currency, Tab: p.Tab, PriceColumn: p.PriceColumn, Unit: p.Unit, Decimal: p.Decimal, DateOrder: p.DateOrder,
	})
	if err != nil {
		l.refuseSheet(at, p.File, err)
		return
	}
	p.list = read.List(p.Name)
	p.sum = sha256.Sum256(file)
	for _, warning := range read.Warnings {
		c.Warnings = append(c.Warnings, l.describe(at, p.File+": "+warning))
	}
}

func (l *loader) readNetworks(c *Config, at place) {
	if c.NetworksFile == "" {
		return
	}
	file, err := readFile(c.NetworksFile, sheet.MaxSize)
	if err != nil {
		l.report(at, err)
		return
	}
	networks, err := sheet.ReadNetworks(file)
	if err != nil {
		l.refuseSheet(at, c.NetworksFile, err)
	}
	c.networkTable = networkTable{networks: networks, sum: sha256.Sum256(file)}
}

func (l *loader) refuseSheet(at place, file string, err error) {
	for fault := range strings.SplitSeq(err.Error(), "\n") {
		l.fault(at, file+": "+fault)
	}
}

// pricesText stands for the currency and the files' prices in a digest. Without any it is empty, as it was before there were prices.
func (c *Config) pricesText() string {
	var lists []string
	for _, p := range c.PriceLists {
		if p.File != "" {
			lists = append(lists, fmt.Sprintf("%q %x", []string{p.Name, p.Tab, p.PriceColumn, p.Unit, p.Decimal, p.DateOrder}, p.sum))
		}
	}
	if c.NetworksFile != "" {
		lists = append(lists, fmt.Sprintf("%x", c.networkTable.sum))
	}
	slices.Sort(lists)
	return c.Currency + strings.Join(lists, ",")
}
