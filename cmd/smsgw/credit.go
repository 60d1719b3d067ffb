package main

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway"
)

type creditCmd struct {
	Add    addCreditCmd    `cmd:"" help:"Add credit to an account."`
	Deduct deductCreditCmd `cmd:"" help:"Correct an account's credit downwards."`
	List   listCreditsCmd  `cmd:"" help:"List an account's credits and corrections, newest first."`
}

// creditEntry is what adding and deducting share.
type creditEntry struct {
	configFlag
	Account string `arg:"" help:"The account."`
	Amount  string `arg:"" help:"The amount, such as 25.00."`
	Note    string `help:"Why, such as an invoice's number. The account sees it."`
	Key     string `name:"idempotency-key" help:"Change nothing if this key was used before."`
	JSON    bool   `help:"Print JSON, as the HTTP API does."`
}

type addCreditCmd struct{ creditEntry }

func (cmd *addCreditCmd) Run(ctx context.Context, c *console) error { return cmd.enter(ctx, c, "") }

type deductCreditCmd struct{ creditEntry }

func (cmd *deductCreditCmd) Run(ctx context.Context, c *console) error { return cmd.enter(ctx, c, "-") }

func (cmd *creditEntry) enter(ctx context.Context, c *console, sign string) error {
	if strings.ContainsAny(cmd.Amount, "+-") {
		return errors.New("give the amount without a sign; smsgw credit add raises a balance, and smsgw credit deduct lowers it")
	}
	client, err := cmd.client()
	if err != nil {
		return err
	}
	made, err := client.AddCredit(ctx, cmd.Account, cmd.Key, gateway.CreditRequest{Amount: sign + strings.TrimSpace(cmd.Amount), Note: cmd.Note})
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, made)
	}
	c.printf("Entry %d of %s is a %s of %s, made at %s.\n", made.Number, cmd.Account, made.Kind(), inCurrency(made.Amount.String(), made.Currency), localTime(made.At))
	if made.Balance != nil {
		c.printf("The balance is %s.\n", inCurrency(made.Balance.String(), made.Currency))
	}
	return nil
}

// inCurrency adds the currency to an amount, if the gateway names one.
func inCurrency(amount, currency string) string { return strings.TrimSpace(amount + " " + currency) }

type listCreditsCmd struct {
	configFlag
	Account string `arg:"" help:"The account."`
	JSON    bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *listCreditsCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	all := gateway.Credits{Credits: []gateway.Credit{}}
	for cursor, more := "", true; more; more = cursor != "" {
		page, err := client.Credits(ctx, cmd.Account, url.Values{"limit": {"1000"}, "cursor": {cursor}})
		if err != nil {
			return err
		}
		all.Credits = append(all.Credits, page.Credits...)
		all.Currency, cursor = page.Currency, page.Cursor
	}
	if cmd.JSON {
		return printJSON(c, all)
	}
	rows := [][]string{{"ENTRY", "WHEN", inCurrency("AMOUNT", all.Currency), "BY", "NOTE"}}
	for _, e := range all.Credits {
		rows = append(rows, []string{strconv.Itoa(e.Number), localTime(e.At), e.Amount.String(), e.By, e.Note})
	}
	c.table(rows)
	return nil
}
