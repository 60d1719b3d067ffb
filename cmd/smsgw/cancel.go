package main

import (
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
		return cmd.act(ctx, c, gateway.Client.CancelMatching, "cancelled")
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

type replayCmd struct{ selectionFlags }

func (cmd *replayCmd) Run(ctx context.Context, c *console) error {
	return cmd.act(ctx, c, gateway.Client.Replay, "replayed")
}

func (f *selectionFlags) act(ctx context.Context, c *console, action func(gateway.Client, context.Context, url.Values) (gateway.Selection, error), done string) error {
	query, err := f.query()
	if err != nil {
		return err
	}
	client, err := f.client()
	if err != nil {
		return err
	}
	query.Set("count", strconv.Itoa(f.Count))
	switch s, err := action(client, ctx, query); {
	case err != nil:
		return err
	case f.JSON:
		return printJSON(c, s)
	case f.Count > 0 || s.Matching == 0:
		c.printf("Messages %s: %d\n", done, s.Done)
	default:
		c.printf("Messages that would be %s: %d\nTo do it, repeat the command with --count %d --until %s\n", done, s.Matching, s.Matching, s.Until.Format(time.RFC3339Nano))
	}
	return nil
}
