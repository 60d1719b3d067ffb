package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/config"
)

type routeCmd struct {
	configFlag
	To      string `arg:"" help:"The recipient, as typed."`
	From    string `help:"The sender."`
	Account string `help:"The account that sends it, if there are several."`
	JSON    bool   `help:"Print JSON."`
}

func (cmd *routeCmd) Run(ctx context.Context, c *console) error {
	settings, err := cmd.inForce(c, config.Inspect)
	if err != nil {
		return err
	}
	var live *gateway.Status
	if status, err := (gateway.Client{DataDir: settings.DataDir}).Status(ctx); err == nil {
		live = &status
	}
	x, err := gateway.Explain(settings, live, cmd.Account, cmd.From, cmd.To)
	if err != nil {
		return err
	}
	if cmd.JSON {
		err = printJSON(c, x)
	} else {
		c.explanation(x, live != nil)
	}
	if x.Refusal != "" {
		return errors.New("it would be refused: " + x.Refusal)
	}
	return err
}

func (c *console) explanation(x gateway.Explanation, live bool) {
	for _, v := range x.Verdicts {
		verb := "does not match"
		if v.Matches {
			verb = "matches"
		}
		c.printf("Route %s %s: %s.\n", v.Route, verb, v.Reason)
	}
	if x.Refusal != "" {
		return
	}
	if x.From != "" {
		c.printf("The carrier gets it from %s to %s.\n\n", plain(x.From), x.To)
	} else {
		c.printf("The carrier gets it to %s.\n\n", x.To)
	}
	rows := [][]string{{"CARRIER", "TIER", "WEIGHT", "SHARE", "NOW"}}
	for _, candidate := range x.Carriers {
		rows = append(rows, []string{candidate.Name, fmt.Sprint(candidate.Tier), fmt.Sprint(candidate.Weight), fmt.Sprintf("%.0f%%", candidate.Percent), candidate.Health})
	}
	if c.table(rows); !live {
		c.printf("\nThe gateway is not running, so every carrier is taken to be working.\n")
	}
}
