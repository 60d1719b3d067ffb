package gateway

import (
	"fmt"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/route"
)

// Pulse returns when the gateway last made progress, for a watchdog, and one line on how it stands.
// Carriers have no part in the progress, and waiting for room on the disk or for a cluster counts: a restart would cure none of them.
func (g *Gateway) Pulse() (progress time.Time, status string) {
	if g.storage.awaitingRoom.Load() {
		return time.Now(), "Refusing messages: the disk is full"
	}
	home := g.home()
	if home == nil {
		return time.Now(), "Refusing messages: " + g.node.View().Trouble
	}
	now := home.engine.Status()
	up, binds, backlog := 0, 0, int64(0)
	for _, c := range now.Carriers {
		if c.Health != route.Down {
			up++
		}
	}
	for _, a := range now.Accounts {
		binds = binds + g.apps.Binds(a.Name)
		backlog = backlog + a.Backlog
	}
	status = "Accepting messages"
	if !now.Accepting {
		status = "Refusing messages: the disk is full or failing"
	}
	status += fmt.Sprintf("; carriers up: %d of %d; application binds: %d; waiting: %d", up, len(now.Carriers), binds, backlog)
	if !g.storage.integrity.Damage().None() {
		status += "; stored data is damaged or was lost: see smsgw status"
	}
	if err := g.refused.Load(); err != nil {
		status += fmt.Sprintf("; the last reload failed: %v", *err)
	}
	return now.Progress, status
}
