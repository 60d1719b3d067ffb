package main

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway"
)

// maxChangesShown of each kind are printed.
const maxChangesShown = 20

type pricesSetCmd struct {
	configFlag
	Name    string `arg:"" help:"The price list."`
	File    string `arg:"" help:"The sheet, or - for standard input."`
	DryRun  bool   `help:"Only show what would change."`
	Partial bool   `help:"The sheet has only changes, so what it leaves out keeps its price."`
	From    string `placeholder:"DAY" help:"Put the whole sheet off until this day in UTC, or this time in RFC 3339."`
	sheetFlags
	JSON bool `help:"Print JSON."`
}

func (cmd *pricesSetCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	file, err := readSheetFile(c, cmd.File)
	if err != nil {
		return err
	}
	u, err := client.PutPriceList(ctx, cmd.Name, file, cmd.query())
	switch {
	case err != nil && strings.HasPrefix(err.Error(), "body: "):
		return refusedSheet(cmd.File, err)
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(c, u)
	}
	c.priceListUpdate(u)
	return nil
}

func (cmd *pricesSetCmd) query() url.Values {
	query := make(url.Values)
	for name, value := range map[string]string{
		"from": cmd.From, "tab": cmd.Tab, "price_column": cmd.PriceColumn, "unit": cmd.Unit, "decimal": cmd.Decimal, "date_order": cmd.DateOrder,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	for name, set := range map[string]bool{"dry_run": cmd.DryRun, "partial": cmd.Partial} {
		if set {
			query.Set(name, strconv.FormatBool(set))
		}
	}
	return query
}

func (c *console) priceListUpdate(u gateway.PriceListUpdate) {
	rows := [][]string{{"CHANGE", "DESTINATION", "OLD", "NEW", "BY", "FROM"}}
	rows = appendChanges(rows, "rises", u.Rises)
	rows = appendChanges(rows, "falls", u.Falls)
	rows = appendChanges(rows, "added", u.Added)
	rows = appendChanges(rows, "removed", u.Removed)
	if len(rows) > 1 {
		c.table(rows)
		c.printf("\n")
	}
	c.printf("Rises: %d. Falls: %d. Added: %d. Removed: %d. The prices are from the column %q.\n", u.Rises.Count, u.Falls.Count, u.Added.Count, u.Removed.Count, u.Column)
	for _, e := range u.LastWeek {
		c.printf("Last week's %d parts of its %s come to %v at the old prices, and to %v at the new.\n", e.Parts, e.Of, e.Old, e.New)
		if e.New.Unpriced > 0 {
			c.printf("Of those, %d would have no price.\n", e.New.Unpriced)
		}
	}
	c.sheetWarnings(u.Warnings)
	if u.DryRun {
		c.printf("Nothing was changed. Run it without --dry-run to store the list.\n")
	} else {
		c.printf("The price list %s is in force.\n", u.Name)
	}
}

func appendChanges(rows [][]string, kind string, changes gateway.PriceChanges) [][]string {
	for _, change := range changes.Changes[:min(len(changes.Changes), maxChangesShown)] {
		var old, next, by, from string
		if change.Old != nil {
			old = change.Old.String()
		}
		if change.New != nil {
			next = change.New.String()
		}
		if change.Percent() != 0 {
			by = fmt.Sprintf("%+.1f%%", change.Percent())
		}
		if !change.From.IsZero() {
			from = localTime(change.From)
		}
		rows = append(rows, []string{kind, change.Destination, old, next, by, from})
	}
	if more := changes.Count - maxChangesShown; more > 0 {
		rows = append(rows, []string{kind, fmt.Sprintf("and %d more", more), "", "", "", ""})
	}
	return rows
}
