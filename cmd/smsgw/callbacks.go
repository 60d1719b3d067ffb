package main

import (
	"cmp"
	"context"
)

type callbacksCmd struct {
	configFlag
	JSON bool `help:"Print JSON."`
}

func (*callbacksCmd) Help() string {
	return "Set a carrier's address at the supplier, for inbound messages. Statuses need nothing, since each request names the address. It may hold a secret."
}

func (cmd *callbacksCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	list, err := client.Callbacks(ctx)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, list)
	case len(list.Callbacks) == 0:
		c.printf("No carrier is reached over HTTP.\n")
		return nil
	}
	rows := [][]string{{"CARRIER", "KIND", "ADDRESS"}}
	for _, each := range list.Callbacks {
		rows = append(rows, []string{each.Carrier, each.Kind, cmp.Or(each.URL, "none; callbacks need public_url in [http]")})
	}
	c.table(rows)
	return nil
}
