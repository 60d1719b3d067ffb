package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway"
)

// withCosts adds columns to the table of an explanation's carriers, if any of them has something to say there.
func withCosts(rows [][]string, candidates []gateway.Candidate) [][]string {
	if !slices.ContainsFunc(candidates, func(c gateway.Candidate) bool { return c.Cost != "" || c.PassedOver || c.AtLoss }) {
		return rows
	}
	rows[0] = append(rows[0], "COST", "NOTE")
	for i, c := range candidates {
		notes := []string{cmp.Or(c.CostBasis, "no price")}
		if c.PassedOver {
			notes = append(notes, "passed over, because it delivers too little")
		}
		if c.AtLoss {
			notes = append(notes, "left out, because the route refuses a loss")
		}
		rows[i+1] = append(rows[i+1], c.Cost, strings.Join(notes, "; "))
	}
	return rows
}

func (c *console) choice(x gateway.Explanation) {
	if x.Choice != "" {
		why, _, _ := strings.Cut(x.Choice, ": ") // the table has the rest
		c.printf("\nThe next message goes to %s: %s.\n", x.Chosen, why)
	}
	c.warnings(x.Warnings)
}

func (c *console) passedOver(status gateway.Status) {
	for _, carrier := range status.Carriers {
		for _, p := range carrier.PassedOver {
			c.printf("Carrier %s is passed over for %s since %s, because it delivers too little.\n",
				carrier.Name, cmp.Or(p.Country, "numbers without a country"), localTime(p.Since))
		}
	}
}
