package cluster_test

import (
	"slices"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestPlannedMovesUnderLoadRepeatNoInboundMessage(t *testing.T) {
	t.Parallel()
	cl := rig.NewCluster(t, rig.Setup{Account: "choose_node = true"})
	ownName(cl)
	cl.Start()
	awaitCopies(cl.Nodes[0], 3)
	cl.Carrier.AwaitBinds(1)
	at := slices.IndexFunc(cl.Nodes, func(r *rig.Rig) bool { return r.Node == holders(cl.Carrier) })
	first, second := cl.Nodes[at], cl.Nodes[(at+1)%3]
	load := rig.StartInboundLoad(cl.Carrier, 50)
	load.Receive(first)
	load.AwaitMore(200)

	t.Log("the bind moves to a node that a message names")
	m := aimed(second.Node, "447700900001", "there")
	m.RegisteredDelivery = 0
	transmitter(first).Submit(m)
	rig.Equal(t, "the sender", sender(cl.Carrier, cl.Carrier.Take()), second.Node)
	load.AwaitMore(200)

	t.Log("that node stops, so its bind and its journal move; then it takes the journal back")
	second.Stop()
	load.AwaitMore(200)
	second.Start()
	second.AwaitReady()
	load.AwaitMore(200)
	load.ExpectEachOnce()
}
