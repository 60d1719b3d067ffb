package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/smsgw/smsgw/gateway"
)

type statusCmd struct {
	configFlag
	JSON bool `help:"Print JSON: the answers of /v1/status and /v1/ledger."`
}

func (cmd *statusCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	status, err := client.Status(ctx)
	if err != nil {
		return err
	}
	// The rest is worth showing while a journal is away, and the ledger cannot be had.
	var ledger *gateway.Ledger
	counts, failure := client.Ledger(ctx)
	if failure == nil {
		ledger = &counts
		failure = imbalance(counts)
	} else {
		failure = fmt.Errorf("no ledger: %w", failure)
	}
	failure = errors.Join(failure, damageError(status.Damage))
	if cmd.JSON {
		return errors.Join(printJSON(c, struct {
			gateway.Status
			Ledger *gateway.Ledger `json:"ledger,omitempty"`
		}{status, ledger}), failure)
	}
	if status.Nodes != nil {
		view, err := client.Cluster(ctx)
		if err != nil {
			return err
		}
		c.cluster(view, status)
	}
	c.status(status)
	if ledger != nil {
		c.printf("\n")
		c.ledger(*ledger)
	}
	return failure
}

func (c *console) status(status gateway.Status) {
	if !status.Accepting {
		c.printf("New messages are being refused: the disk is full or failing.\n\n")
	}
	c.damage(status.Damage)
	c.warnings(status.SettingsProblems)
	c.outages(status)
	rows := [][]string{{"CARRIER", "HEALTH", "PAUSED", "IN FLIGHT", "BOUND", "LAST ERROR"}}
	for _, carrier := range status.Carriers {
		bound, lastError := 0, ""
		for _, b := range carrier.Binds {
			if b.Bound {
				bound++
			} else {
				lastError = b.LastError
			}
		}
		rows = append(rows, []string{carrier.Name, carrier.Health, carrier.Hold, fmt.Sprint(carrier.InFlight), fmt.Sprint(bound, " of ", len(carrier.Binds)), lastError})
	}
	c.table(rows)
	c.passedOver(status)
	c.links(status)
	rows = [][]string{{"ACCOUNT", "PAUSED", "WAITING", "BINDS"}}
	for _, account := range status.Accounts {
		name := account.Name
		if account.Removed {
			name += " (removed)"
		}
		rows = append(rows, []string{name, account.Hold, fmt.Sprint(account.Backlog), fmt.Sprint(account.Binds)})
	}
	c.printf("\n")
	c.table(rows)
	c.incomplete(status.Incomplete)
}

func (c *console) ledger(l gateway.Ledger) {
	sign := "="
	if l.Accepted != l.Final+l.Open {
		sign = "≠"
	}
	c.printf("accepted %d %s final %d + open %d\n", l.Accepted, sign, l.Final, l.Open)
	var rows [][]string
	for _, s := range l.States {
		rows = append(rows, []string{"", s.State, fmt.Sprint(s.Messages)})
	}
	c.table(append(rows, []string{"", "removed", fmt.Sprint(l.Removed)}))
	c.printf("parts in doubt %d, receipts suppressed %d, receipts unmatched %d\n", l.InDoubt, l.Suppressed, l.Unmatched)
	age := func(seconds float64) time.Duration {
		return time.Duration(seconds * float64(time.Second)).Round(time.Second)
	}
	c.printf("oldest waiting for a carrier %v, for an application %v\n", age(l.OldestWaiting), age(l.OldestOwed))
}

func imbalance(l gateway.Ledger) error {
	if wrong := l.Disagreeing(); wrong != nil && l.Accepted == l.Final+l.Open && l.Unreadable == 0 {
		return fmt.Errorf("the recount does not confirm %s; keep a copy of the data folder, and check the disk", counted(len(wrong), "balance"))
	}
	if l.Accepted == l.Final+l.Open && (l.Balanced || l.Damage != nil) { // damage has an error of its own
		return nil
	}
	return fmt.Errorf("the ledger does not balance: %d messages are unaccounted for, and %d records unreadable; "+
		"keep a copy of the data folder, and check the disk", l.Accepted-l.Final-l.Open, l.Unreadable)
}
