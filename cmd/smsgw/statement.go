package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
)

type statementCmd struct {
	configFlag
	Account string `arg:"" help:"The account."`
	From    string `help:"The first day, as 2027-01-05. The default is the first of the month."`
	To      string `help:"The last day. The default is today."`
	Zone    string `default:"UTC" help:"The time zone of the days, such as Europe/London (default: ${default})."`
	JSON    bool   `xor:"format" help:"Print JSON, as the HTTP API does."`
	CSV     bool   `xor:"format" help:"Print CSV."`
}

func (cmd *statementCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	query := url.Values{"from": {cmd.From}, "to": {cmd.To}, "zone": {cmd.Zone}}
	if cmd.CSV {
		return client.ExportStatement(ctx, cmd.Account, query, c.out)
	}
	s, err := client.Statement(ctx, cmd.Account, query)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, s)
	}
	rows := [][]string{{"ITEM", inCurrency("AMOUNT", s.Currency), ""}, {"opening balance", s.OpeningBalance.String(), ""}}
	for _, e := range s.Credits {
		rows = append(rows, []string{e.Kind(), e.Amount.String(), localTime(e.At) + "  " + e.Note})
	}
	sentTo := func(parts int64, country string) string {
		return fmt.Sprintf("%s to %s", counted(int(parts), "part"), cmp.Or(country, "no country"))
	}
	for _, line := range s.Charges {
		rows = append(rows, []string{"charge", (-line.Amount).String(), sentTo(line.Parts, line.Country)})
	}
	for _, line := range s.Refunds {
		rows = append(rows, []string{"refund", line.Amount.String(), sentTo(line.Parts, line.Country)})
	}
	c.printf("Account %s from %s to %s, in %s\n", plain(s.Account), s.From, s.To, s.Zone)
	c.table(append(rows, []string{"closing balance", s.ClosingBalance.String(), ""}))
	return nil
}
