package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"
)

type searchCmd struct {
	configFlag
	Query []string `arg:"" optional:"" help:"A number, a sender, our id, a carrier's id or a reference; failing those, words of the text."`
	filterFlags
	Limit  int    `default:"50" help:"The most messages to show."`
	Cursor string `help:"Go on where an earlier search stopped."`
	JSON   bool   `xor:"format" help:"Print JSON, as the HTTP API does."`
	CSV    bool   `xor:"format" help:"Print all results as CSV."`
}

func (cmd *searchCmd) Run(ctx context.Context, c *console) error {
	query, err := cmd.query()
	if err != nil {
		return err
	}
	client, err := cmd.client()
	if err != nil {
		return err
	}
	query["q"], query["limit"], query["cursor"] = []string{strings.Join(cmd.Query, " ")}, []string{strconv.Itoa(cmd.Limit)}, []string{cmd.Cursor}
	if cmd.CSV {
		return client.ExportSearch(ctx, query, c.out)
	}
	results, err := client.Search(ctx, query)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, results)
	}
	defer c.incomplete(results.Incomplete)
	rows := [][]string{{"ID", "ACCEPTED", "ACCOUNT", "FROM", "TO", "STATE", "CARRIER", "TEXT"}}
	for _, m := range results.Messages {
		rows = append(rows, []string{m.ID, localTime(m.AcceptedAt), m.Account, m.From, m.To, m.State, m.Carrier, shorten(cmp.Or(m.Text, m.Data, m.Timeline[0].Raw), 40)})
	}
	if len(rows) > 1 {
		c.table(rows)
	} else if results.Cursor == "" {
		c.warnf("No message matches.\n")
	}
	if results.StoppedEarly {
		c.warnf("The search stopped early. Narrow it, or go on with --cursor %s\n", results.Cursor)
	} else if results.Cursor != "" {
		c.warnf("There are more; go on with --cursor %s\n", results.Cursor)
	}
	return nil
}
