package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway"
)

type pricesCmd struct {
	Read   pricesReadCmd   `cmd:"" help:"Show how a sheet in CSV or XLSX is read. It needs no gateway."`
	List   pricesListCmd   `cmd:"" help:"List the price lists."`
	Show   pricesShowCmd   `cmd:"" help:"Show a price list, or the price of one number."`
	Set    pricesSetCmd    `cmd:"" help:"Store a sheet as a price list, and show what changes."`
	Remove pricesRemoveCmd `cmd:"" help:"Remove a stored price list that nothing uses."`
}

// sheetFlags say what a sheet leaves open.
type sheetFlags struct {
	Tab         string `placeholder:"NAME" help:"The worksheet of an XLSX file, if several have prices."`
	PriceColumn string `placeholder:"NAME" help:"The column to take, if several have prices."`
	Unit        string `enum:",whole,cents" default:"" placeholder:"whole|cents" help:"What the prices are in, if the sheet does not make it clear."`
	Decimal     string `enum:",point,comma" default:"" placeholder:"point|comma" help:"The decimal mark, which decides what 1,250 is."`
	DateOrder   string `enum:",dmy,mdy" default:"" placeholder:"dmy|mdy" help:"Decides what 01/02/2027 is."`
}

// readSheetFile reads one byte more than a sheet may have, so that a larger one is refused.
func readSheetFile(c *console, name string) ([]byte, error) {
	in := c.in
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }() // it was only read
		in = f
	}
	file, err := io.ReadAll(io.LimitReader(in, gateway.MaxSheetSize+1))
	if len(file) > gateway.MaxSheetSize {
		return nil, fmt.Errorf("%s is larger than %d MiB; remove the columns that are not needed", name, gateway.MaxSheetSize>>20)
	}
	return file, err
}

// refusedSheet puts the file's name before each fault.
func refusedSheet(file string, err error) error {
	faults := strings.Split(err.Error(), "\n")
	for i, fault := range faults {
		faults[i] = file + ": " + strings.TrimPrefix(fault, "body: ")
	}
	return errors.New(strings.Join(faults, "\n"))
}

type pricesReadCmd struct {
	File string `arg:"" help:"The sheet, or - for standard input."`
	sheetFlags
	Currency string `placeholder:"CODE" help:"Refuse a sheet that names another currency than this."`
	JSON     bool   `help:"Print JSON."`
}

func (cmd *pricesReadCmd) Run(c *console) error {
	file, err := readSheetFile(c, cmd.File)
	if err != nil {
		return err
	}
	read, err := gateway.ReadSheet(file, gateway.SheetOptions{
		Currency: strings.ToUpper(cmd.Currency), Tab: cmd.Tab, PriceColumn: cmd.PriceColumn, Unit: cmd.Unit, Decimal: cmd.Decimal, DateOrder: cmd.DateOrder,
	})
	if err != nil {
		return refusedSheet(cmd.File, err)
	}
	if cmd.JSON {
		return printJSON(c, read)
	}
	c.prices(read.Prices, read.Currency)
	c.printf("\nThe prices are from the column %q.\n", read.Column)
	c.sheetWarnings(read.Warnings)
	return nil
}

func (c *console) prices(prices []gateway.Price, currency string) {
	rows := [][]string{{"DESTINATION", strings.TrimSpace("PRICE " + currency), "CHANGES"}}
	for _, p := range prices {
		var changes []string
		if !p.From.IsZero() {
			changes = append(changes, "begins "+localTime(p.From))
		}
		if p.Before != nil {
			changes = append(changes, p.Before.String()+" until then")
		}
		for _, later := range p.Later {
			amount := "no price"
			if later.Price != nil {
				amount = later.Price.String()
			}
			changes = append(changes, amount+" from "+localTime(later.From))
		}
		rows = append(rows, []string{p.Destination, p.Price.String(), strings.Join(changes, ", ")})
	}
	c.table(rows)
}

func (c *console) sheetWarnings(warnings []string) {
	for _, warning := range warnings {
		c.warnf("Warning: %s.\n", warning)
	}
}

type pricesListCmd struct {
	configFlag
	JSON bool `help:"Print JSON."`
}

func (cmd *pricesListCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	all, err := client.PriceLists(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, all)
	}
	rows := [][]string{{"NAME", "SOURCE", "DESTINATIONS", "ACCOUNTS", "CARRIERS", "CHANGED"}}
	for _, l := range all.PriceLists {
		changed := l.Fault
		if !l.ChangedAt.IsZero() && changed == "" {
			changed = localTime(l.ChangedAt) + " by " + l.ChangedBy
		}
		rows = append(rows, []string{l.Name, l.Source, strconv.Itoa(l.Destinations), strconv.Itoa(len(l.Accounts)), strings.Join(l.Carriers, ", "), changed})
	}
	c.table(rows)
	return nil
}

type pricesShowCmd struct {
	configFlag
	Name  string `arg:"" help:"The price list."`
	Query string `arg:"" optional:"" help:"A country's code, the start of a destination, or a whole international number."`
	JSON  bool   `xor:"format" help:"Print JSON."`
	CSV   bool   `xor:"format" help:"Print the whole list as a sheet."`
}

func (cmd *pricesShowCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	if cmd.CSV {
		return client.ExportPriceList(ctx, cmd.Name, c.out)
	}
	page, err := client.PriceList(ctx, cmd.Name, url.Values{"q": {cmd.Query}, "limit": {"500000"}})
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, page)
	case page.Quote != nil:
		c.printf("One part costs %s. That is %s.\n", strings.TrimSpace(page.Quote.Price.String()+" "+page.Currency), page.Quote.Basis)
	case len(page.Prices) == 0:
		c.printf("The list has no price for that.\n")
	default:
		c.prices(page.Prices, page.Currency)
	}
	return nil
}

type pricesRemoveCmd struct {
	configFlag
	Name string `arg:"" help:"The price list."`
}

func (cmd *pricesRemoveCmd) Run(ctx context.Context) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	return client.RemovePriceList(ctx, cmd.Name)
}
