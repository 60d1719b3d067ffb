package main

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/index"
)

type searchCmd struct {
	configFlag
	Query []string `arg:"" optional:"" help:"A number, a sender, our id, a carrier's id, a reference, or words of the text."`
	filterFlags
	Limit  int    `default:"50" help:"The most messages to show."`
	Cursor string `help:"Go on where an earlier search stopped."`
	Count  bool   `help:"Print only how many match."`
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
	asked := cmd.describe(query)
	query.Set("q", strings.Join(cmd.Query, " "))
	if cmd.Count {
		return cmd.count(ctx, c, client, query)
	}
	query.Set("limit", strconv.Itoa(cmd.Limit))
	query.Set("cursor", cmd.Cursor)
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
	if len(results.Messages) > 0 {
		c.messages(results.Messages)
	} else if results.Cursor == "" {
		c.warnf("No message matches%s.\n", plain(asked))
	}
	if !results.TextsSince.IsZero() {
		c.warnf("Texts were searched only back to %s; --text goes further.\n", localTime(results.TextsSince))
	}
	if results.StoppedEarly {
		c.warnf("The search stopped early. Narrow it, or go on with --cursor %s\n", results.Cursor)
	} else if results.Cursor != "" {
		c.warnf("There are more; go on with --cursor %s\n", results.Cursor)
	}
	return nil
}

// describe names what was asked for, after a space.
func (cmd *searchCmd) describe(filters url.Values) (words string) {
	if cmd.Query != nil {
		words = " " + strconv.Quote(strings.Join(cmd.Query, " "))
	}
	for _, name := range slices.Sorted(maps.Keys(filters)) {
		words += " --" + strings.ReplaceAll(name, "_", "-") + " " + filters.Get(name)
	}
	return words
}

func (cmd *searchCmd) count(ctx context.Context, c *console, client gateway.Client, query url.Values) error {
	query.Set("timeout", "1m")
	switch total, err := client.Count(ctx, query); {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, total)
	case total.More:
		c.printf("at least %d\n", total.Count)
	default:
		c.printf("%d\n", total.Count)
	}
	return nil
}

func (c *console) messages(messages []index.Message) {
	rows := [][]string{{"ID", "ACCEPTED", "ACCOUNT", "FROM", "TO", "STATE", "CARRIER", "TEXT"}}
	for _, m := range messages {
		rows = append(rows, []string{m.ID, localTime(m.AcceptedAt), m.Account, m.From, m.To, m.State, m.Carrier, shorten(cmp.Or(m.Text, m.Data, m.Timeline[0].Raw), 40)})
	}
	c.table(rows)
}
