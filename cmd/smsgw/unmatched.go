package main

import (
	"context"
	"fmt"
)

type unmatchedCmd struct {
	configFlag
	Carrier string `help:"Only this carrier's."`
	Parked  bool   `help:"List those that are still being looked up, as each is for about a minute."`
	Limit   int    `default:"20" help:"The most to list (default: ${default})."`
	Cursor  string `help:"Go on from where an earlier list ended."`
	JSON    bool   `help:"Print JSON."`
}

func (cmd *unmatchedCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	list, err := client.Unmatched(ctx, given(map[string]string{"carrier": cmd.Carrier, "parked": fmt.Sprint(cmd.Parked), "limit": fmt.Sprint(cmd.Limit), "cursor": cmd.Cursor}))
	if err != nil {
		return err
	} else if cmd.JSON {
		return printJSON(c, list)
	}
	defer c.incomplete(list.Incomplete)
	if len(list.Receipts) == 0 {
		c.printf("There are none.\n")
	}
	for _, r := range list.Receipts {
		c.printf("%s  %s  from %s\n", r.ID, localTime(r.At), r.Carrier)
		for _, line := range [][2]string{{"Receipt", r.Raw}, {"Handset", r.Handset}, {"Message", r.Message}, {"Cause", r.Explanation}, {"Cure", r.Cure}} {
			if line[1] != "" {
				c.printf("  %-7s  %s\n", line[0], plain(line[1]))
			}
		}
		c.printf("\n")
	}
	if list.Cursor != "" {
		c.printf("There may be more: add --cursor %s\n", list.Cursor)
	}
	return nil
}
