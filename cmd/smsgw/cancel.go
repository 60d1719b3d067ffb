package main

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/gateway"
)

// selectionFlags are shared by the commands that act on many messages, after a count.
type selectionFlags struct {
	configFlag
	filterFlags
	Count int  `help:"Act, unless more than this many match. Without it they are only counted."`
	JSON  bool `help:"Print JSON, as the HTTP API does."`
}

type cancelCmd struct {
	ID string `arg:"" optional:"" help:"One message, in place of filters."`
	selectionFlags
}

func (cmd *cancelCmd) Run(ctx context.Context, c *console) error {
	if cmd.ID == "" {
		s, err := cmd.act(ctx, c, gateway.Client.CancelMatching, "cancelled")
		cmd.advise(c, s, "")
		return err
	}
	client, err := cmd.client()
	if err != nil {
		return err
	}
	m, err := client.Cancel(ctx, cmd.ID)
	if err == nil && cmd.JSON {
		return printJSON(c, m)
	} else if err == nil {
		c.message(m)
	}
	return err
}

type replayCmd struct {
	selectionFlags
	CountedAt string `help:"When they were counted. With it, the command replays nothing twice if it is run again."`
}

func (cmd *replayCmd) Run(ctx context.Context, c *console) error {
	replay := func(client gateway.Client, ctx context.Context, query url.Values) (gateway.Selection, error) {
		if err := setMoment(query, "counted_at", cmd.CountedAt); err != nil {
			return gateway.Selection{}, err
		}
		return client.Replay(ctx, query)
	}
	s, err := cmd.act(ctx, c, replay, "replayed")
	cmd.advise(c, s, " --counted-at "+s.CountedAt.Format(time.RFC3339Nano))
	return err
}

// A bulkAction is a method of the client.
type bulkAction func(gateway.Client, context.Context, url.Values) (gateway.Selection, error)

func (f *selectionFlags) act(ctx context.Context, c *console, action bulkAction, done string) (s gateway.Selection, err error) {
	query, err := f.query()
	if err != nil {
		return s, err
	}
	client, err := f.client()
	if err != nil {
		return s, err
	}
	query.Set("count", strconv.Itoa(f.Count))
	s, err = action(client, ctx, query)
	switch {
	case err != nil:
		return s, err
	case f.JSON:
		return s, printJSON(c, s)
	case f.Count > 0 || s.Matching == 0:
		c.printf("Messages %s: %d\n", done, s.Done)
	default:
		c.printf("Messages that would be %s: %d\n", done, s.Matching)
		c.preview(s)
	}
	return s, nil
}

// advise says, after a count, how to act on it.
func (f *selectionFlags) advise(c *console, s gateway.Selection, moreFlags string) {
	if f.Count == 0 && s.Matching > 0 && !f.JSON {
		c.printf("To do it, repeat the command with --count %d --until %s%s\n", s.Matching, s.Until.Format(time.RFC3339Nano), moreFlags)
	}
}

func (c *console) preview(s gateway.Selection) {
	if s.Preview == nil { // the gateway is of the first release
		return
	}
	rows := [][]string{{"BY", "MESSAGES", "VALUE"}}
	for _, share := range s.Preview.Breakdown {
		rows = append(rows, []string{share.By, strconv.Itoa(share.Messages), cmp.Or(share.Value, "(none)")})
	}
	c.printf("\n")
	c.table(rows)
	c.printf("\n")
	c.messages(s.Preview.Sample)
	c.printf("\n")
}
