package main

import (
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway"
)

type usageCmd struct {
	configFlag
	From    string `help:"The first day, as 2027-01-05. The default is the first of the month."`
	To      string `help:"The last day. The default is today."`
	Zone    string `default:"UTC" help:"The time zone of the days, such as Europe/London (default: ${default})."`
	By      string `default:"day,account,carrier,country" help:"What the rows are split by (default: ${default})."`
	Account string `help:"Only this account."`
	JSON    bool   `xor:"format" help:"Print JSON, as the HTTP API does."`
	CSV     bool   `xor:"format" help:"Print CSV."`
}

func (cmd *usageCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	query := url.Values{"from": {cmd.From}, "to": {cmd.To}, "zone": {cmd.Zone}, "by": {cmd.By}, "account": {cmd.Account}}
	if cmd.CSV {
		return client.ExportUsage(ctx, query, c.out)
	}
	usage, err := client.Usage(ctx, query)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, usage)
	}
	c.usage(usage)
	return nil
}

func (c *console) usage(usage gateway.Usage) {
	rows := [][]string{{"DAY", "ACCOUNT", "CARRIER", "COUNTRY", "MESSAGES", "PARTS", "DELIVERED", "FAILED", "SUBMITTED", "IN DOUBT", "INBOUND", "BILLABLE PARTS"}}
	total := usage.Total()
	for _, name := range total.AmountNames() {
		rows[0] = append(rows[0], inCurrency(strings.ToUpper(name), usage.Currency))
	}
	for _, r := range usage.Rows {
		row := []string{r.Day, r.Account, r.Carrier, r.Country}
		for _, n := range [...]int64{r.Messages, r.Parts, r.Delivered, r.Failed, r.Submitted, r.InDoubt, r.Inbound, r.BillableParts} {
			row = append(row, strconv.FormatInt(n, 10))
		}
		rows = append(rows, append(row, r.Amounts(total)...))
	}
	c.printf("From %s to %s, in %s\n", usage.From, usage.To, usage.Zone)
	c.table(rows)
}
