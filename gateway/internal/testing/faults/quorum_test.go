//go:build integration

package faults

import (
	"net/http"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig/natstest"
	"github.com/smsgw/smsgw/smpp"
)

// expectRefusal requires that a node which cannot store says so, in a way that invites another try.
func (tr *trial) expectRefusal(r *rig.Rig) {
	tr.t.Helper()
	app := r.BindAs(smpp.Bind{SystemID: rig.Other, Mode: smpp.Transmitter})
	defer app.Close()
	app.Expect(rig.SMS("12025550100", "in vain"), smpp.StatusQueueFull)
	rig.Eventually(tr.t, "node "+r.Node+" to say that it is not ready", func() bool { return !r.Ready() })
	app.Expect(rig.SMS("12025550100", "in vain"), smpp.StatusQueueFull)
	answer := r.Do(rig.App, http.MethodPost, "/v1/messages", `{"to": "12025550100", "text": "in vain"}`)
	rig.Equal(tr.t, "the answer over HTTP", answer.Status, http.StatusServiceUnavailable)
}

func TestOutsideLastNodeRefusesSubmitsUntilThereIsAQuorumAgain(t *testing.T) {
	t.Parallel()
	tr := startTrial(t, 1, rig.Setup{})
	tr.underLoad(func() {
		tr.takeover(tr.Nodes[2], func() {
			tr.Nodes[1].Kill()
			tr.Nodes[2].Kill()
			tr.expectRefusal(tr.Nodes[0])
			tr.Nodes[1].Start()
		})
		tr.Nodes[2].Start()
	})
}

func TestOutsideNodesOutliveRestartsOfAnExistingNATS(t *testing.T) {
	t.Parallel()
	n := natstest.Start(t, natstest.Config, natstest.Config, natstest.Config)
	tr := startTrial(t, 1, rig.Setup{NATS: n, Cluster: "system_user = 'sys'\nsystem_password = 'sys-password'"})
	for i := range n.URLs {
		t.Logf("== restart NATS server %d", i+1)
		tr.underLoad(func() {
			n.Stop(i)
			tr.linger()
			n.Start(i)
			n.AwaitHealthy()
		})
	}
	t.Log("== restart all of NATS")
	tr.underLoad(func() {
		for i := range n.URLs {
			n.Stop(i)
		}
		for _, r := range tr.Nodes {
			tr.expectRefusal(r)
		}
		for i := range n.URLs {
			n.Start(i)
		}
	})
	t.Log("== kill a node")
	tr.underLoad(func() { tr.kill(tr.Nodes[1]) })
}
