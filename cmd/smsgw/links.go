package main

import (
	"fmt"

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
