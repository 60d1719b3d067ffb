package main

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/smsgw/smsgw/gateway"
)

// links shows what limits each bind to a carrier.
func (c *console) links(status gateway.Status) {
	rows := [][]string{{"LINK", "WINDOW", "LIMIT", "LAST REFUSAL"}}
	for _, carrier := range status.Carriers {
		for _, l := range carrier.Binds {
			row := []string{fmt.Sprint(carrier.Name, " ", l.Number), fmt.Sprint(l.InFlight, " of ", l.Window), string(l.Limit), ""}
			if l.Node != "" {
				row[0] += " on " + l.Node
			}
			if l.LastRefusal != "" {
				row[3] = localTime(l.LastRefusalAt) + " " + l.LastRefusal
			}
			if l.Window > 0 { // a receiver has none
				rows = append(rows, row)
			}
		}
	}
	c.printf("\n")
	c.table(rows)
}

// outages says of each carrier that sends nothing since when and why, and how many messages wait for it.
func (c *console) outages(status gateway.Status) {
	var lines string
	for _, carrier := range status.Carriers {
		if carrier.Sends() {
			continue
		}
		state, since, why := carrier.Health, carrier.Since, carrier.Reason
		if carrier.Hold != "" {
			state = carrier.Hold
			since = carrier.HeldSince
			why = "by " + cmp.Or(carrier.HeldBy, "an operator")
		}
		if !since.IsZero() {
			state += " since " + localTime(since)
		}
		waiting := strconv.Itoa(carrier.Waiting)
		if carrier.WaitingMore {
			waiting = "at least " + waiting
		}
		lines += fmt.Sprintf("Carrier %s is %s (%s). Messages that wait for it: %s.\n", carrier.Name, state, plain(cmp.Or(why, "it has yet to bind")), waiting)
	}
	if lines != "" {
		c.printf("%s\n", lines)
	}
}
