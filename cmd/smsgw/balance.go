package main

import (
	"context"

	"github.com/smsgw/smsgw/gateway"
)

type balanceCmd struct {
	configFlag
	Account string `arg:"" optional:"" help:"The account. The default is each one that has a price list."`
	JSON    bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *balanceCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	if cmd.Account != "" {
		one, err := client.Balance(ctx, cmd.Account)
		if err != nil {
			return err
		}
		if cmd.JSON {
			return printJSON(c, one)
		}
		c.balances(gateway.Balances{Balances: []gateway.Balance{one}, Currency: one.Currency})
		return nil
	}
	all, err := client.Balances(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, all)
	}
	c.balances(all)
	return nil
}

func (c *console) balances(all gateway.Balances) {
	if len(all.Balances) == 0 {
		c.printf("No account has a price list.\n")
		return
	}
	rows := [][]string{{"ACCOUNT", inCurrency("BALANCE", all.Currency), "OVERDRAFT", "RESERVED", "AVAILABLE", ""}}
	for _, b := range all.Balances {
		row := []string{b.Account, b.Balance.String(), "", "", "", "not prepaid"}
		if b.Available != nil {
			row = append(row[:2], b.Overdraft.String(), b.Reserved.String(), b.Available.String())
		}
		if b.Low {
			row = append(row, "below "+b.LowBalance.String())
		}
		rows = append(rows, row)
	}
	c.table(rows)
}

// recountedBalances prints those that a recount does not confirm, and counts the others.
func (c *console) recountedBalances(l gateway.Ledger) {
	agreeing := 0
	for _, b := range l.Balances {
		if b.Agrees {
			agreeing++
		} else {
			c.printf("The balance of %s is wrong: its credits of %v, less its charges of %v, leave %v.\n", plain(b.Account), b.Credits, b.Charges, b.Balance)
		}
	}
	if agreeing > 0 {
		c.printf("The recount confirms %s.\n", counted(agreeing, "balance"))
	}
}
