package main

import (
	"context"
	"fmt"

	"github.com/smsgw/smsgw/gateway"
)

type eraseCmd struct {
	configFlag
	Number string `arg:"" help:"The number, as typed."`
	Force  bool   `help:"Also erase messages that are still open. They are not sent, and get no receipt."`
}

func (cmd *eraseCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	result, err := client.Erase(ctx, cmd.Number, cmd.Force)
	if err != nil {
		return err
	}
	if result == (gateway.Erased{}) {
		c.warnf("No message to or from this number was found. Give it with its country code.\n")
	}
	c.printf("Messages erased: %d\n", result.Erased)
	if result.Indexed > 0 {
		c.printf("Documents erased from Elasticsearch: %d\n", result.Indexed)
	}
	if result.Open > 0 {
		return fmt.Errorf("%d are left because they are still open; erase again later, or now with --force", result.Open)
	}
	return nil
}
