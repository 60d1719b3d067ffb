package monitor

import (
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestNodeWithTwoJournalsCountsItsBindsOnce(t *testing.T) {
	held := Link{BindState: pool.BindState{Number: 2, Bound: true}, Node: "a", Limit: dispatch.LimitIdle, Window: 10}
	journal := func(health string, use dispatch.LinkStatus) journalStatus {
		return journalStatus{Node: "a", Use: map[string]map[int]dispatch.LinkStatus{"acme": {0: {Limit: dispatch.LimitDown}, 1: use}}, Status: Status{
			Carriers: []CarrierStatus{{Name: "acme", Health: health, Binds: []Link{held}}}, Accounts: []AccountStatus{{Name: "app", Backlog: 3, Binds: 1}},
		}}
	}
	got := mergeStatus(peer.Gathered[journalStatus]{Answers: []journalStatus{
		journal("ready", dispatch.LinkStatus{Limit: dispatch.LimitIdle, InFlight: 1}), journal("slowed", dispatch.LinkStatus{Limit: dispatch.LimitThrottling, InFlight: 2}),
	}})
	unheld := Link{BindState: pool.BindState{Number: 1, LastError: "no node that answers holds it"}, Limit: dispatch.LimitDown}
	held.Limit = dispatch.LimitThrottling
	held.InFlight = 3
	rig.Equal(t, "the status", got, Status{
		Carriers: []CarrierStatus{{Name: "acme", Health: "slowed", InFlight: 3, Binds: []Link{unheld, held}}},
		Accounts: []AccountStatus{{Name: "app", Backlog: 6, Binds: 1}}, Nodes: []NodeStatus{{ID: "a"}},
	})
}
