package main

import (
	"context"
	"errors"
)

type verifyCmd struct {
	configFlag
	Acknowledge bool `help:"First stop reporting what repairs have lost so far."`
	JSON        bool `help:"Print JSON, as the HTTP API does."`
}

func (cmd *verifyCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	if cmd.Acknowledge {
		n, err := client.AcknowledgeLosses(ctx)
		if err != nil {
			return err
		}
		c.warnf("Acknowledged the losses of %s.\n", counted(n, "repair"))
	}
	ledger, err := client.Verify(ctx)
	if err != nil {
		return err
	}
	failure := errors.Join(imbalance(ledger), damageError(ledger.Damage))
	if cmd.JSON {
		return errors.Join(printJSON(c, ledger), failure)
	}
	c.damage(ledger.Damage)
	c.ledger(ledger)
	c.recountedBalances(ledger)
	for _, node := range ledger.Unchecked {
		c.printf("Node %s is down, so its files were not read.\n", plain(node))
	}
	if failure != nil {
		return failure
	}
	if ledger.Unchecked == nil {
		c.printf("No file is damaged.\n")
	} else {
		c.printf("No file is damaged on the other nodes.\n")
	}
	c.printf("Every stored message was read, and the ledger balances.\n")
	return nil
}
