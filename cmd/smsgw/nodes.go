package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/gateway"
)

type nodesCmd struct {
	configFlag
	JSON bool `help:"Print JSON, as the HTTP API does."`
}

func (cmd *nodesCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	view, err := client.Cluster(ctx)
	if err != nil {
		return err
	} else if cmd.JSON {
		return printJSON(c, view)
	}
	if view.NoQuorum {
		c.printf("There is no quorum: node %s cannot reach most of the cluster. The others' states are unknown, and the journals are as it last heard.\n\n", view.Self)
	}
	rows := [][]string{{"NODE", "STATE", "SINCE", "VERSION", "JOURNAL", "BINDS", "READS FORMAT", "DIFFERS IN"}}
	for _, n := range view.Nodes {
		name := n.ID
		if name == view.Self {
			name += " (this)"
		}
		reads := "-"
		if n.ReadsFormat != 0 {
			reads = fmt.Sprint(n.ReadsFormat)
		}
		rows = append(rows, []string{
			name, string(n.State), localTime(n.Since), n.Version, fmt.Sprint(n.Journal), strings.Join(n.Binds, " "), reads, strings.Join(n.Differs, ", "),
		})
	}
	c.table(rows)
	rows = [][]string{{"JOURNAL", "HOME", "HOST", "COPIES", "FORMAT"}}
	for _, j := range view.Journals {
		rows = append(rows, []string{fmt.Sprint(j.Number), cmp.Or(j.Home, "-"), cmp.Or(j.Host, "-"), strings.Join(j.Copies, " "), fmt.Sprint(j.Format)})
	}
	c.printf("\n")
	c.table(rows)
	if status := view.FormatStatus(); status != "" {
		c.printf("\n%s\n", status)
	}
	c.warnings(view.Warnings)
	if view.Trouble != "" {
		c.warnf("warning: this node takes no messages: %s\n", view.Trouble)
	}
	return nil
}

// cluster says in a few lines how the nodes stand.
func (c *console) cluster(view gateway.ClusterView, status gateway.Status) {
	c.printf("This is node %s, in a cluster of %d; smsgw nodes lists them.\n", view.Self, len(view.Nodes))
	if view.NoQuorum {
		c.printf("There is no quorum, so the states of the other nodes are unknown.\n")
	}
	for _, n := range view.Nodes {
		if n.State != "up" && !view.NoQuorum {
			c.printf("Node %s is %s.\n", n.ID, n.State)
		}
		if n.Differs != nil {
			c.printf("Node %s differs from the others in its %s.\n", n.ID, strings.Join(n.Differs, " and "))
		}
	}
	for _, n := range status.Nodes {
		if !n.Accepting && n.ID != view.Self {
			c.printf("Node %s refuses new messages.\n", n.ID)
		}
	}
	c.printf("\n")
}

// incomplete passes on which part of a cluster an answer leaves out, if any.
func (c *console) incomplete(part string) {
	if part != "" {
		c.warnf("warning: this is incomplete: %s\n", part)
	}
}
