package main

import (
	"context"
	"fmt"
	"net/url"

	"github.com/smsgw/smsgw/gateway"
)

type optOutCmd struct {
	configFlag
	Account string   `help:"The account, if there are several."`
	Add     []string `placeholder:"NUMBER" help:"Opt these numbers out."`
	Remove  []string `placeholder:"NUMBER" help:"Lift their opt-outs."`
	JSON    bool     `help:"Print the list as JSON."`
}

func (cmd *optOutCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	for _, number := range cmd.Add {
		if err := client.SetOptOut(ctx, cmd.Account, number, true); err != nil {
			return fmt.Errorf("%s: %w", plain(number), err)
		}
		c.warnf("%s is opted out.\n", plain(number))
	}
	for _, number := range cmd.Remove {
		if err := client.SetOptOut(ctx, cmd.Account, number, false); err != nil {
			return fmt.Errorf("%s: %w", plain(number), err)
		}
		c.warnf("%s is no longer opted out.\n", plain(number))
	}
	if cmd.Add != nil || cmd.Remove != nil {
		return nil
	}
	all := gateway.OptOuts{OptOuts: []gateway.OptOut{}}
	for cursor := ""; ; {
		page, err := client.OptOuts(ctx, url.Values{"account": {cmd.Account}, "limit": {"1000"}, "cursor": {cursor}})
		if err != nil {
			return err
		}
		all.OptOuts = append(all.OptOuts, page.OptOuts...)
		cursor = page.Cursor
		if cursor == "" {
			break
		}
	}
	if cmd.JSON {
		return printJSON(c, all)
	}
	rows := [][]string{{"NUMBER", "ACCOUNT", "SINCE", "REASON"}}
	for _, o := range all.OptOuts {
		rows = append(rows, []string{o.Number, o.Account, localTime(o.Since), o.Reason})
	}
	c.table(rows)
	return nil
}
