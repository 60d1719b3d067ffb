package main

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

// The demo's prices are made up.
const (
	demoRetail    = "Country,Price\nGB,0.045\nUS,0.012\nFR,0.075\nSE,0.062\nAU,0.055\n*,0.09\n"
	demoWholesale = "Country,Price\nGB,0.0315\nUS,0.0071\nFR,0.058\nSE,0.049\nAU,0.0402\n*,0.07\n"

	demoPriceLists = `
[[price_list]]
name = "retail"
file = "retail.csv"

[[price_list]]
name = "wholesale"
file = "wholesale.csv"
`
)

// writeDemoConfig writes a configuration, and beside it the sheets that it names.
func writeDemoConfig(file string, source []byte) error {
	write := func(name, content string) error {
		return os.WriteFile(filepath.Join(filepath.Dir(file), name), []byte(content), 0o600)
	}
	return errors.Join(os.WriteFile(file, source, 0o600), write("retail.csv", demoRetail), write("wholesale.csv", demoWholesale))
}

func addDemoCredit(ctx context.Context, settings *config.Config) error {
	client := gateway.Client{DataDir: settings.DataDir}
	for account, amount := range map[string]string{"demo": "10000.00", "shop": "500.00"} {
		if _, err := client.AddCredit(ctx, account, "first", gateway.CreditRequest{Amount: amount, Note: "First payment"}); err != nil {
			return err
		}
	}
	return nil
}

func printDemoMoney(ctx context.Context, c *console, settings *config.Config) error {
	client := gateway.Client{DataDir: settings.DataDir}
	balance, err := client.Balance(ctx, "demo")
	if err != nil {
		return err
	}
	usage, err := client.Usage(ctx, url.Values{"from": {"2025-01-01"}, "by": {"account"}, "account": {"demo"}})
	if err != nil {
		return err
	}
	total := usage.Total()
	c.printf("The account demo is prepaid. Those messages earned %v %s and cost %v, a margin of %v.\nIts balance is now %v %[2]s.\n\n",
		total.Revenue, usage.Currency, total.Cost, total.Margin, balance.Balance)
	return nil
}
