package main

import (
	"context"
	"errors"
)

type verifyCmd struct {
	configFlag
	JSON bool `help:"Print JSON, as the HTTP API does."`
}

func (cmd *verifyCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	ledger, err := client.Verify(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return errors.Join(printJSON(c, ledger), imbalance(ledger))
	}
	if c.ledger(ledger); ledger.Balanced {
		c.printf("Every stored message was read, and the ledger balances.\n")
	}
	return imbalance(ledger)
}
