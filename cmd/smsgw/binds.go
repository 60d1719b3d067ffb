package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/smsgw/smsgw/gateway"
)

type bindsCmd struct {
	configFlag
	ID    uint64 `arg:"" optional:"" help:"A connection from the list, to see its latest PDUs."`
	Pcap  string `xor:"act" placeholder:"FILE" help:"Save its PDUs for Wireshark, or with - write them to standard output."`
	Drop  bool   `xor:"act" help:"Unbind and close it. A carrier's bind is made again."`
	Name  string `help:"List only this account's or carrier's."`
	State string `help:"List only those that are binding, bound, closed or refused."`
	Limit int    `default:"100" help:"The most connections or PDUs to show (default: ${default})."`
	JSON  bool   `help:"Print JSON."`
}

func (cmd *bindsCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	switch {
	case err != nil:
		return err
	case cmd.ID == 0 && (cmd.Drop || cmd.Pcap != ""):
		return errors.New("say which connection, by its id in smsgw binds")
	case cmd.ID == 0:
		return cmd.list(ctx, c, client)
	case cmd.Pcap == "-":
		if out, ok := c.out.(*os.File); ok && term.IsTerminal(int(out.Fd())) {
			return errors.New("a capture is not for a terminal; name a file, or pipe it")
		}
		return client.Pcap(ctx, cmd.ID, c.out)
	case cmd.Pcap != "":
		return writeWhole(cmd.Pcap, func(f *os.File) error { return client.Pcap(ctx, cmd.ID, f) })
	case !cmd.Drop:
		return cmd.show(ctx, c, client)
	}
	bind, err := client.Drop(ctx, cmd.ID)
	if err != nil {
		return err
	} else if cmd.JSON {
		return printJSON(c, bind)
	}
	c.binds(bind)
	return nil
}

func (cmd *bindsCmd) list(ctx context.Context, c *console, client gateway.Client) error {
	list, err := client.Binds(ctx, given(map[string]string{"name": cmd.Name, "state": cmd.State, "limit": fmt.Sprint(cmd.Limit)}))
	if err != nil {
		return err
	} else if cmd.JSON {
		return printJSON(c, list)
	}
	defer c.incomplete(list.Incomplete)
	c.binds(list.Binds...)
	if list.Cursor != "" {
		c.printf("There are more; narrow the list with --name or --state, or raise --limit.\n")
	}
	return nil
}

func (c *console) binds(binds ...gateway.Bind) {
	rows := [][]string{{"ID", "SIDE", "NAME", "MODE", "PEER", "OPENED", "PDUS", "STATE"}}
	for _, b := range binds {
		state := strings.TrimSuffix(b.State+": "+b.Reason, ": ")
		id := strings.TrimSuffix(fmt.Sprint(b.ID, " on ", b.Node), " on ")
		rows = append(rows, []string{id, b.Side, b.Name, b.Mode, b.Peer, localTime(b.OpenedAt), fmt.Sprint(b.PDUs), state})
	}
	c.table(rows)
}

func (cmd *bindsCmd) show(ctx context.Context, c *console, client gateway.Client) error {
	capture, err := client.Capture(ctx, cmd.ID, cmd.Limit)
	if err != nil {
		return err
	} else if cmd.JSON {
		return printJSON(c, capture)
	}
	c.binds(capture.Bind)
	c.printf("\n")
	for _, p := range capture.PDUs {
		c.printf("%s\n", strings.TrimSpace(fmt.Sprintf("%s  %-8s  %s #%d  %s", p.At.Local().Format("2006-01-02 15:04:05.000"), p.Direction, p.Command, p.Sequence, p.Status)))
		for _, f := range p.Fields {
			c.printf("    %-22s %s\n", f.Name, plain(f.Value))
		}
		if p.Fault != "" {
			c.printf("    (%s)\n", p.Fault)
		}
	}
	return nil
}
