package dispatch

import (
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// wantFor is how long a node counts as wanted after a message last named it.
const wantFor = 2 * time.Second

// Want says that messages for a carrier name a node, which should therefore hold one of its binds.
type Want struct {
	Carrier string `json:"carrier"`
	Node    string `json:"node"`
}

// want picks the rule's first carrier that the node can reach, or else the first that any can.
func (cs *Carriers) want(clock time.Time, rule *route.Rule, node string) {
	if cs.wants == nil {
		cs.wants = make(map[Want]time.Time)
	}
	for _, holder := range [...]string{node, ""} {
		for _, target := range rule.Carriers {
			if cs.byName[target.Name].health(clock, holder) != route.Down {
				cs.wants[Want{Carrier: target.Name, Node: node}] = clock
				return
			}
		}
	}
}

// Report returns what the other journals of a cluster must know: the parts
// that were sent under each carrier's rate since the last report, and the nodes that are wanted.
func (cs *Carriers) Report(tx *db.Tx) (sent map[string]int, wants []Want) {
	sent = make(map[string]int)
	for _, c := range cs.all {
		if parts := c.rate.Report(); parts > 0 {
			sent[c.Name] = parts
		}
	}
	maps.DeleteFunc(cs.wants, func(_ Want, last time.Time) bool { return tx.Clock().Sub(last) >= wantFor })
	return sent, slices.Collect(maps.Keys(cs.wants))
}

// Hear takes what another journal reports to have sent.
func (cs *Carriers) Hear(tx *db.Tx, sent map[string]int) {
	for name, parts := range sent {
		if c := cs.byName[name]; c != nil {
			c.rate.Charge(parts, tx.Clock())
		}
	}
}
