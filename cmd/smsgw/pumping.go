package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway"
)

type pumpingCmd struct {
	Status    pumpingStatusCmd    `cmd:"" help:"List the accounts that have a guard, and whether it is still learning."`
	Incidents pumpingIncidentsCmd `cmd:"" help:"List what the guards have blocked or marked, newest first."`
	Ranges    pumpingRangesCmd    `cmd:"" help:"List the ranges that operators have allowed or blocked."`
	Allow     allowRangeCmd       `cmd:"" help:"Have an account's guard leave a range alone."`
	Block     blockRangeCmd       `cmd:"" help:"Refuse every message of an account to a range."`
	Clear     clearRangeCmd       `cmd:"" help:"Leave a range to the guard again."`
	Replay    pumpingReplayCmd    `cmd:"" help:"Try the guard on past traffic in a CSV file. It needs no configuration."`
}

type pumpingStatusCmd struct {
	configFlag
	JSON bool `help:"Print JSON."`
}

func (cmd *pumpingStatusCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	list, err := client.PumpingGuards(ctx)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, list)
	case len(list.Guards) == 0:
		c.printf("No account has a guard. Set pumping = \"monitor\" or \"block\" in an account.\n")
		return nil
	}
	rows := [][]string{{"ACCOUNT", "MODE", "STATE"}}
	for _, g := range list.Guards {
		state := "watching"
		switch {
		case g.LearnsUntil.IsZero():
			state = "waiting for its first message"
		case g.LacksMessages > 0:
			state = fmt.Sprintf("learning until %s, and for at least %s", localTime(g.LearnsUntil), counted(g.LacksMessages, "more message"))
		case g.Learning:
			state = "learning until " + localTime(g.LearnsUntil)
		}
		rows = append(rows, []string{g.Account, g.Mode, state})
	}
	c.table(rows)
	return nil
}

type pumpingIncidentsCmd struct {
	configFlag
	Account string `help:"Only this account's."`
	Limit   int    `default:"20" help:"The most to list (default: ${default})."`
	JSON    bool   `help:"Print JSON, with each incident's chart."`
}

func (cmd *pumpingIncidentsCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	list, err := client.Incidents(ctx, given(map[string]string{"account": cmd.Account, "limit": strconv.Itoa(cmd.Limit)}))
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, list)
	}
	c.incidents(list)
	return nil
}

func (c *console) incidents(list gateway.Incidents) {
	defer c.incomplete(list.Incomplete)
	if len(list.Incidents) == 0 {
		c.printf("There are none.\n")
	}
	for _, in := range list.Incidents {
		var facts []string
		count := func(messages int, what, amount, effect string) {
			if messages > 0 {
				facts = append(facts, counted(messages, "message")+" "+what)
			}
			if amount != "" {
				facts = append(facts, strings.TrimSpace(amount+" "+in.Currency)+" "+effect)
			}
		}
		count(in.Blocked, "blocked", in.Saved, "saved")
		count(in.Marked, "marked", in.Spent, "spent on those")
		if in.Decision != "" {
			facts = append(facts, "an operator has "+string(in.Decision)+"ed the range")
		}
		c.printf("%s  account %s  %s to %s\n", in.Range, plain(in.Account), localTime(in.BeganAt), localTime(in.LastAt))
		c.printf("  %s\n  Signal %s: %s\n\n", strings.Join(facts, ", "), in.Signal, in.Reason)
	}
	if list.Omitted > 0 {
		c.printf("There are %d more: raise --limit.\n", list.Omitted)
	}
}
