package cluster_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func TestMessageWhoseTargetIsAwayIsSentByNoOther(t *testing.T) {
	t.Parallel()
	cl := rig.NewCluster(t, rig.Setup{Carrier: "binds = 3", Account: "choose_node = true"})
	ownName(cl)
	cl.Start()
	a, c := cl.Nodes[0], cl.Nodes[2]
	awaitCopies(a, 3)
	app := a.Bind()
	open := transmitter(c).Submit(rig.SMS("447700900001", "open"))
	s := cl.Carrier.Take()
	c.Await(open, "sent")
	c.Sync()

	c.Kill()
	t.Log("a receipt for the dead node's message is acknowledged, and reaches it after the takeover")
	deliverAt(cl, "a", sim.Receipt(s.SubmitSM, s.ID, smpp.StateDelivered, 0))
	app.ExpectReceipt(open, smpp.StateDelivered)

	brief := aimed("c", "447700900002", "brief")
	brief.ValidityPeriod = "000000000002000R"
	waiting, expiring := app.Submit(aimed("c", "447700900003", "waiting")), app.Submit(brief)
	app.ExpectReceipt(expiring, smpp.StateExpired)
	app.ExpectNothingElse(cl.Carrier)

	c.Start()
	s = cl.Carrier.Take()
	rig.Equal(t, "what left, and from where", s.Text()+" "+sender(cl.Carrier, s), "waiting c")
	s.Report(smpp.StateDelivered)
	app.ExpectReceipt(waiting, smpp.StateDelivered)
}

func TestApplianceGrowsIntoAClusterAndIsRetiredWithoutLosingItsData(t *testing.T) {
	t.Parallel()
	setup := rig.Setup{Account: "opt_out = true", DataDir: filepath.Join(t.TempDir(), "data")}
	single := rig.Start(t, setup)
	app := single.Bind()
	sent := app.Submit(rig.SMS("447700900001", "sent"))
	s := single.Carrier.Take()
	single.Await(sent, "sent")
	rig.Equal(t, "the status", single.Do(rig.App, http.MethodPut, "/v1/opt-outs/447700900009", "").Status, http.StatusNoContent)
	rig.Equal(t, "the status", single.Do(rig.Operator, http.MethodPost, "/v1/carriers/a/pause", "").Status, http.StatusNoContent)
	queued := app.Submit(rig.SMS("447700900002", "queued"))
	single.Kill()

	t.Log("a journal that is still needed must not meet a cluster")
	cl := rig.NewCluster(t, setup)
	a, b := cl.Nodes[0], cl.Nodes[1]
	out, _ := a.Run("serve")
	rig.Contains(t, out, "was not stopped cleanly", "start it once without [cluster]")
	single.Start()
	single.Stop()

	cl.Start()
	awaitCopies(b, 3)
	_, err := os.Stat(filepath.Join(setup.DataDir, "journal"))
	rig.Equal(t, "whether the old journal is gone", os.IsNotExist(err), true)
	transmitter(b).Expect(rig.SMS("447700900009", "opted out"), smpp.StatusSubmitFailed)

	t.Log("three nodes cannot spare one, but four can")
	answer := b.Do(rig.Operator, http.MethodPost, "/v1/nodes/a/retire", "")
	rig.Contains(t, answer.Body, "add a node first")
	d := cl.Add()
	awaitCopies(b, 4)
	rig.Equal(t, "the status", b.Do(rig.Operator, http.MethodPost, "/v1/nodes/a/retire", "").Status, http.StatusAccepted)
	rig.Must(t, a.Wait())
	out, _ = a.Run("serve")
	rig.Contains(t, out, "has been retired")
	awaitCopies(b, 3)
	out, _ = single.Run("serve")
	rig.Contains(t, out, "belongs to node a of a cluster")

	t.Log("the nodes are restarted one at a time, as for an upgrade")
	for _, r := range cl.Nodes[1:] {
		r.Stop()
		r.Start()
		r.AwaitReady()
		awaitCopies(r, 3)
	}
	app = d.Bind()
	cl.Carrier.Deliver(sim.Receipt(s.SubmitSM, s.ID, smpp.StateDelivered, 0))
	app.ExpectReceipt(sent, smpp.StateDelivered)
	rig.Equal(t, "what left while the carrier was paused", len(cl.Carrier.Submits), 0)
	rig.Equal(t, "the status", d.Do(rig.Operator, http.MethodPost, "/v1/carriers/a/resume", "").Status, http.StatusNoContent)
	cl.Carrier.Next().Accept("other").Report(smpp.StateDelivered)
	app.ExpectReceipt(queued, smpp.StateDelivered)
	rig.Equal(t, "whether a node lost its lease", strings.Contains(b.Log()+d.Log(), "ended its lease"), false)
}

func TestBackupsOfEachJournalMakeANewCluster(t *testing.T) {
	t.Parallel()
	cl := rig.StartCluster(t, rig.Setup{})
	awaitCopies(cl.Nodes[0], 3)
	later := rig.SMS("447700900001", "later")
	later.ScheduleDeliveryTime = "000001000000000R"
	var ids []string
	for i, r := range cl.Nodes {
		ids = append(ids, transmitter(r).Submit(later))
		_, err := cl.Nodes[0].Run("backup", "--journal", fmt.Sprint(view(r).Nodes[i].Journal), filepath.Join(r.Dir, "backup"))
		rig.Must(t, err)
	}
	for _, r := range cl.Nodes {
		r.Wipe()
		_, err := r.Run("restore", filepath.Join(r.Dir, "backup"))
		rig.Must(t, err)
	}
	cl.Start()
	awaitCopies(cl.Nodes[0], 3)
	for _, id := range ids {
		transmitter(cl.Nodes[0]).Expect(&smpp.CancelSM{MessageID: id}, smpp.StatusOK)
	}
}
