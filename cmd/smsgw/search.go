package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

type searchCmd struct {
	configFlag
	To        string `help:"The recipient, as typed."`
	From      string `help:"The sender, as typed."`
	CarrierID string `help:"The id that the carrier gave."`
	State     string `help:"A state, such as queued, undeliverable, refused or unmatched."`
	Account   string `help:"An account's name."`
	Carrier   string `help:"A carrier's name."`
	Group     string `help:"The group of one request."`
	ReplyTo   string `help:"The id of a message, for its replies."`
	Since     string `help:"From this time on: 2h, 3d, 09:14, 2027-01-05 or 2027-01-05 09:14."`
	Until     string `help:"Up to this time."`
	Limit     int    `default:"50" help:"The most messages to show."`
	Cursor    string `help:"Go on where an earlier search stopped."`
	JSON      bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *searchCmd) Run(ctx context.Context, c *console) error {
	query := url.Values{"limit": {strconv.Itoa(cmd.Limit)}}
	for name, value := range map[string]string{
		"to": cmd.To, "from": cmd.From, "carrier_id": cmd.CarrierID, "state": cmd.State, "account": cmd.Account,
		"carrier": cmd.Carrier, "group": cmd.Group, "reply_to": cmd.ReplyTo, "cursor": cmd.Cursor, "since": cmd.Since, "until": cmd.Until,
	} {
		if value != "" && (name == "since" || name == "until") {
			t, err := parseMoment(value, time.Now())
			if err != nil {
				return fmt.Errorf("--%s: %w", name, err)
			}
			value = t.Format(time.RFC3339Nano)
		}
		if value != "" {
			query.Set(name, value)
		}
	}
	client, err := cmd.client()
	if err != nil {
		return err
	}
	results, err := client.Search(ctx, query)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, results)
	}
	rows := [][]string{{"ID", "ACCEPTED", "ACCOUNT", "FROM", "TO", "STATE", "CARRIER", "TEXT"}}
	for _, m := range results.Messages {
		rows = append(rows, []string{m.ID, localTime(m.AcceptedAt), m.Account, m.From, m.To, m.State, m.Carrier, shorten(cmp.Or(m.Text, m.Data, m.Timeline[0].Raw), 40)})
	}
	if len(rows) > 1 {
		c.table(rows)
	} else if results.Cursor == "" {
		c.warnf("No message matches.\n")
	}
	if results.StoppedEarly {
		c.warnf("The search stopped early. Narrow it, or go on with --cursor %s\n", results.Cursor)
	} else if results.Cursor != "" {
		c.warnf("There are more; go on with --cursor %s\n", results.Cursor)
	}
	return nil
}

// parseMoment reads a time ago, a time of today or a date, in the local zone unless it gives one.
func parseMoment(typed string, now time.Time) (time.Time, error) {
	var ago config.Duration
	if ago.UnmarshalText([]byte(typed)) == nil {
		return now.Add(-ago.Duration), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		for _, text := range []string{typed, now.Format("2006-01-02 ") + typed} {
			if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write 2h, 09:14, 2027-01-05 or 2027-01-05 09:14", typed)
}
