package main

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
)

type auditCmd struct {
	configFlag
	Query    []string `arg:"" optional:"" help:"Words that an entry must all have."`
	Operator string   `help:"Only what this operator did."`
	Since    string   `help:"From this time on: 2h, 3d, 09:14, 2027-01-05 or 2027-01-05 09:14."`
	Until    string   `help:"Before this time."`
	Limit    int      `default:"50" help:"The most entries to show."`
	Cursor   string   `help:"Go on where an earlier list stopped."`
	JSON     bool     `help:"Print JSON, as the HTTP API does."`
}

func (cmd *auditCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	query := url.Values{"q": {strings.Join(cmd.Query, " ")}, "operator": {cmd.Operator}, "limit": {strconv.Itoa(cmd.Limit)}, "cursor": {cmd.Cursor}}
	dropEmpty(query)
	if err := errors.Join(setMoment(query, "since", cmd.Since), setMoment(query, "until", cmd.Until)); err != nil {
		return err
	}
	log, err := client.Audit(ctx, query)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, log)
	}
	defer c.incomplete(log.Incomplete)
	rows := [][]string{{"AT", "OPERATOR", "RESULT", "ACTION"}}
	for _, e := range log.Entries {
		rows = append(rows, []string{localTime(e.At), e.Operator, e.Result(), cmp.Or(e.Summary, e.Action)})
		for _, detail := range [...]string{e.Filter, e.Change} {
			if detail != "" {
				rows = append(rows, []string{"", "", "", "  " + detail})
			}
		}
	}
	c.table(rows)
	if log.Cursor != "" {
		c.warnf("There are more; go on with --cursor %s\n", log.Cursor)
	}
	return nil
}
