package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/smsgw/smsgw/index"
)

type showCmd struct {
	configFlag
	ID   string `arg:"" help:"The message's id."`
	JSON bool   `help:"Print JSON, as the HTTP API does."`
}

func (cmd *showCmd) Run(ctx context.Context, c *console) error {
	client, err := cmd.client()
	if err != nil {
		return err
	}
	m, err := client.Message(ctx, cmd.ID)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, m)
	}
	c.message(m)
	return nil
}

func (c *console) message(m index.Message) {
	state := m.State
	if strings.Trim(m.Error, "0") != "" {
		state += ", error " + m.Error
	}
	if m.Owner != "none" {
		state += ", waiting for the " + m.Owner
	}
	if m.Node != "" {
		state += ", only through node " + m.Node
	}
	c.printf("%s  %s → %s  %s\n", m.ID, plain(m.From), plain(m.To), plain(state))
	if content := cmp.Or(m.Text, m.Data); content != "" {
		c.printf("  %s\n", plain(content))
	}
	var rows [][]string
	for i, e := range m.Timeline {
		when := "+" + e.At.Sub(m.AcceptedAt).Round(time.Millisecond).String()
		if i == 0 {
			when = localTime(e.At)
			e.Account = m.Account
		}
		rows = append(rows, []string{"", when, e.Event, details(e)})
	}
	c.table(rows)
	c.printf("  %s\n  %s\n", plain(m.Summary), plain(m.NextStep))
}

func details(e index.Event) string {
	var words []string
	add := func(label, value string) {
		if value != "" {
			words = append(words, label+value)
		}
	}
	switch {
	case e.Part > 0:
		add("part ", fmt.Sprint(e.Part))
	case e.Parts > 1:
		add("", fmt.Sprint(e.Parts, " parts"))
	}
	add("account ", e.Account)
	if e.Event == "assigned" || e.Event == "received" || e.Event == "parked" {
		add("carrier ", e.Carrier)
	}
	add("carrier id ", e.CarrierID)
	add("sent as from ", e.From)
	add("sent as to ", e.To)
	add("", e.State)
	if strings.Trim(e.Error, "0") != "" {
		add("error ", e.Error)
	}
	add("price ", e.Price)
	add("cost ", e.Cost)
	add("refund ", e.Refund)
	add("", e.Reason)
	add("", e.Choice)
	add("message ", e.Message)
	if !e.RetryAt.IsZero() {
		add("next try ", localTime(e.RetryAt))
	}
	if e.Rerouted {
		add("", "another carrier is tried")
	}
	if e.Corrected {
		add("", "corrects the state")
	}
	if e.State == "" || e.Event == "parked" {
		add("text ", e.Raw)
	}
	return strings.Join(words, ", ")
}
