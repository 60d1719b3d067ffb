package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway"
)

type trafficCmd struct {
	configFlag
	By      string `enum:"carrier,account,country,time" default:"carrier" help:"What to give a row for: carrier, account, country or time."`
	Last    string `default:"1h" placeholder:"DURATION" help:"How far back to go, up to 24h (default: ${default})."`
	Step    string `placeholder:"DURATION" help:"With --by time: the minutes in a row, such as 5m."`
	Carrier string `help:"Only this carrier."`
	Account string `help:"Only this account."`
	Country string `help:"Only this country, such as GB."`
	JSON    bool   `help:"Print JSON, with every point."`
}

// given leaves out the parameters that are empty.
func given(pairs map[string]string) url.Values {
	query := url.Values{}
	for name, value := range pairs {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

func (cmd *trafficCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	chart, err := client.Traffic(ctx, given(map[string]string{
		"by": strings.TrimSuffix(cmd.By, "time"), "last": cmd.Last, "step": cmd.Step, "limit": "100",
		"carrier": cmd.Carrier, "account": cmd.Account, "country": cmd.Country,
	}))
	if err != nil {
		return err
	} else if cmd.JSON {
		return printJSON(c, chart)
	}
	defer c.incomplete(chart.Incomplete)
	rows := [][]string{{strings.ToUpper(cmd.By), "SUBMITTED", "DELIVERED", "FAILED", "DELIVERY RATE", "NO RECEIPT", "DELAY P50", "P95", "P99"}}
	for _, line := range chart.Lines {
		rows = append(rows, trafficRow(cmp.Or(line.Name, "unknown"), line.Total))
	}
	for _, p := range chart.All.Points {
		if cmd.By == "time" && !chart.Since.IsZero() && p.At.Add(time.Duration(chart.StepSeconds)*time.Second).After(chart.Since) {
			rows = append(rows, trafficRow(localTime(p.At), p))
		}
	}
	c.table(append(rows, trafficRow("all", chart.All.Total)))
	if chart.Omitted > 0 {
		c.printf("%d more are counted only in all.\n", chart.Omitted)
	}
	if chart.Since.After(chart.All.Total.At) {
		c.printf("The counts begin at %s.\n", localTime(chart.Since))
	}
	return nil
}

func trafficRow(name string, p gateway.TrafficPoint) []string {
	show := func(format string, v *float64, scale float64) string {
		if v == nil {
			return "-"
		}
		return fmt.Sprintf(format, *v*scale)
	}
	return []string{
		name, fmt.Sprint(p.Submitted), fmt.Sprint(p.Delivered), fmt.Sprint(p.Failed), show("%.1f%%", p.DeliveryRate, 100), fmt.Sprint(p.Missing),
		show("%.2fs", p.DelayP50, 1), show("%.2fs", p.DelayP95, 1), show("%.2fs", p.DelayP99, 1),
	}
}
