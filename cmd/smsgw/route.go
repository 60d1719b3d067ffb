package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

type routeCmd struct {
	configFlag
	To      string `arg:"" help:"The recipient, as typed."`
	From    string `help:"The sender. The default is the account's."`
	Account string `help:"The account that sends it, if there are several."`
	JSON    bool   `help:"Print JSON."`
}

func (cmd *routeCmd) Run(ctx context.Context, c *console) error {
	settings, err := cmd.inForce(c, config.Inspect)
	if err != nil {
		return err
	}
	x, live, err := cmd.explain(ctx, settings)
	if err != nil {
		return err
	}
	if cmd.JSON {
		err = printJSON(c, x)
	} else {
		c.explanation(x, live)
	}
	if x.Refusal != "" {
		return errors.New("it would be refused: " + x.Refusal)
	}
	return err
}

// explain also reports whether the gateway is running.
func (cmd *routeCmd) explain(ctx context.Context, settings *config.Config) (x gateway.Explanation, live bool, err error) {
	client := gateway.Client{DataDir: settings.DataDir}
	status, err := client.Status(ctx)
	if err != nil {
		x, err = gateway.Explain(settings, nil, cmd.Account, cmd.From, cmd.To)
		return x, false, err
	}
	x, err = client.Explain(ctx, settings, &status, cmd.Account, cmd.From, cmd.To)
	return x, true, err
}

func (c *console) explanation(x gateway.Explanation, live bool) {
	for _, v := range x.Verdicts {
		verb := "does not match"
		if v.Matches {
			verb = "matches"
		}
		c.printf("Route %s %s: %s.\n", v.Route, verb, v.Reason)
	}
	if len(x.Carriers) == 0 {
		return
	}
	if x.From != "" {
		c.printf("It is sent from %s to %s.\n", plain(x.From), x.To)
	} else {
		c.printf("It is sent to %s.\n", x.To)
	}
	if x.Price != "" {
		c.printf("The account pays %s for one part: %s.\n", strings.TrimSpace(x.Price+" "+x.Currency), x.PriceBasis)
	}
	c.printf("\n")
	rows := [][]string{{"CARRIER", "TIER", "WEIGHT", "SHARE", "NOW"}}
	for _, candidate := range x.Carriers {
		rows = append(rows, []string{candidate.Name, fmt.Sprint(candidate.Tier), fmt.Sprint(candidate.Weight), fmt.Sprintf("%.0f%%", candidate.Percent), candidate.Health})
	}
	c.table(withCosts(rows, x.Carriers))
	c.choice(x)
	if !live {
		c.printf("\nThe gateway is not running, so every carrier is taken to be working.\n")
	}
}
