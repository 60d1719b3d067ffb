package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/smsgw/smsgw/gateway"
)

type pingCmd struct {
	configFlag
	Node string `arg:"" optional:"" help:"A node of the cluster. The default is this one."`
	JSON bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *pingCmd) Help() string {
	return "The probe goes through the node's journal and queue, ahead of every message. No carrier gets it. The command fails unless the node is alive."
}

func (cmd *pingCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	ping, err := client.Ping(ctx, cmd.Node)
	if err != nil {
		return err
	}
	who := "the gateway"
	if ping.Node != "" {
		who = "node " + ping.Node
	}
	if cmd.JSON {
		err = printJSON(c, ping)
	} else if ping.Alive {
		c.printf("%s is alive: the probe took %v, and the round trip %v\n\n", who, rounded(ping.Probe), rounded(ping.RoundTrip))
		c.pingedBinds(ping)
	}
	if !ping.Alive {
		return fmt.Errorf("%s is not alive: %s", who, ping.Reason)
	}
	return err
}

func rounded(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(10 * time.Microsecond)
}

func (c *console) pingedBinds(ping gateway.Ping) {
	rows := [][]string{{"BIND", "MODE", "STATE"}}
	for _, carrier := range ping.Carriers {
		for _, b := range carrier.Binds {
			state := "not bound: " + cmp.Or(b.LastError, "it is connecting")
			if b.Bound {
				state = fmt.Sprintf("bound to %s since %s", b.Address, localTime(b.Since))
			}
			rows = append(rows, []string{fmt.Sprint("carrier ", carrier.Name, " ", b.Number), b.Mode, state})
		}
	}
	for _, account := range ping.Accounts {
		if account.Binds > 0 {
			rows = append(rows, []string{"account " + account.Name, "", counted(account.Binds, "bind")})
		}
	}
	if len(rows) == 1 {
		c.printf("It holds no bind.\n")
	} else {
		c.table(rows)
	}
}
