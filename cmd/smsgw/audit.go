package main

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
)

type auditCmd struct {
	configFlag
	Limit  int    `default:"50" help:"The most entries to show."`
	Cursor string `help:"Go on where an earlier list stopped."`
	JSON   bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *auditCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	log, err := client.Audit(ctx, url.Values{"limit": {strconv.Itoa(cmd.Limit)}, "cursor": {cmd.Cursor}})
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, log)
	}
	defer c.incomplete(log.Incomplete)
	rows := [][]string{{"AT", "OPERATOR", "ANSWER", "ACTION"}}
	for _, e := range log.Entries {
		rows = append(rows, []string{localTime(e.At), e.Operator, http.StatusText(e.Status), e.Action})
		if e.Change != "" {
			rows = append(rows, []string{"", "", "", "  " + e.Change})
		}
	}
	if c.table(rows); log.Cursor != "" {
		c.warnf("There are more; go on with --cursor %s\n", log.Cursor)
	}
	return nil
}
