package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway"
)

const retirePoll = 250 * time.Millisecond

type retireCmd struct {
	configFlag
	Node string `arg:"" help:"The node, as smsgw nodes lists it."`
}

func (cmd *retireCmd) Help() string {
	return "The other nodes take over its journal and its carrier binds. The command waits until that is done; interrupting it does not stop the retirement."
}

func (cmd *retireCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	view, err := client.Retire(ctx, cmd.Node)
	if err != nil {
		return err
	}
	for said := ""; ; {
		i := slices.IndexFunc(view.Nodes, func(n gateway.NodeView) bool { return n.ID == cmd.Node })
		if i < 0 {
			c.printf("Node %s is retired.\n", cmd.Node)
			return nil
		}
		if left := remains(view, view.Nodes[i]); left != said {
			c.printf("Node %s is retiring: %s.\n", cmd.Node, left)
			said = left
		}
		select {
		case <-time.After(retirePoll):
		case <-ctx.Done():
			return errors.New("the retirement goes on; smsgw nodes shows it")
		}
		switch next, err := client.Cluster(ctx); {
		case err == nil:
			view = next
		case !errors.Is(err, gateway.ErrNotRunning): // it may be in the middle of stopping
		case view.Self == cmd.Node:
			c.printf("Node %s has ended, as it does once it is retired.\n", cmd.Node)
			return nil
		default:
			return fmt.Errorf("the retirement goes on, but cannot be followed here: %w", err)
		}
	}
}

// remains says what a node has yet to hand over.
func remains(view gateway.ClusterView, n gateway.NodeView) string {
	var hosted, copies int
	for _, j := range view.Journals {
		if j.Host == n.ID {
			hosted++
		} else if slices.Contains(j.Copies, n.ID) {
			copies++
		}
	}
	var left []string
	if hosted > 0 {
		left = append(left, "hosts "+counted(hosted, "journal"))
	}
	if copies > 0 {
		left = append(left, "keeps a copy of "+counted(copies, "journal"))
	}
	if len(n.Binds) > 0 {
		left = append(left, "holds "+counted(len(n.Binds), "carrier bind"))
	}
	if left == nil {
		return "it has handed everything over"
	}
	return "it still " + strings.Join(left, ", ")
}
