package cluster_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
	"github.com/smsgw/smsgw/smpp/text"
)

// The steps share a cluster, which takes seconds to form. Each has a handset of its own.
func TestAnyNodeServesAnyRequest(t *testing.T) {
	t.Parallel()
	cl := rig.NewCluster(t, rig.Setup{Carrier: "binds = 3", Account: "opt_out = true\nchoose_node = true"})
	ownName(cl)
	cl.Start()
	rig.Eventually(t, "a bind from each node", func() bool { return holders(cl.Carrier) == "abc" })
	a, b, c := cl.Nodes[0], cl.Nodes[1], cl.Nodes[2]
	for _, r := range cl.Nodes {
		r.AwaitLinks("a", 3)
	}
	atA, atC, receiver := transmitter(a), transmitter(c), b.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Receiver})

	t.Log("a message leaves on its own node's bind; its receipt comes to a third, at once or through the bucket")
	for i, handset := range []string{"447700900001", "447700900002"} {
		id := atA.Submit(rig.SMS(handset, "hello"))
		s := cl.Carrier.Take()
		rig.Equal(t, "the sender", sender(cl.Carrier, s), "a")
		if a.Await(id, "sent"); i == 1 {
			a.AwaitMetric("smsgw_correlation_puts_total", 1)
		}
		deliverAt(cl, "c", sim.Receipt(s.SubmitSM, s.ID, smpp.StateDelivered, 0))
		receiver.ExpectReceipt(id, smpp.StateDelivered)
	}

	t.Log("a receipt overtakes its response, at another node")
	id := atA.Submit(rig.SMS("447700900003", "hello"))
	s := cl.Carrier.Next()
	deliverAt(cl, "b", sim.Receipt(s.SubmitSM, "early", smpp.StateUndeliverable, 0))
	s.Accept("early")
	receiver.ExpectReceipt(id, smpp.StateUndeliverable)

	t.Log("a carrier id that two journals have goes to the open message")
	first := atA.Submit(rig.SMS("447700900004", "first"))
	cl.Carrier.Next().Accept("reused").Report(smpp.StateDelivered)
	receiver.ExpectReceipt(first, smpp.StateDelivered)
	second := atC.Submit(rig.SMS("447700900004", "second"))
	s = cl.Carrier.Next().Accept("reused")
	c.Await(second, "sent")
	deliverAt(cl, "a", sim.Receipt(s.SubmitSM, s.ID, smpp.StateExpired, 0))
	receiver.ExpectReceipt(second, smpp.StateExpired)

	t.Log("a long reply whose parts reach different nodes answers the latest message")
	long := strings.Repeat("a long reply ", 20)
	for i, part := range rig.Split("447700900004", rig.Number, long, text.UDH8, 7) {
		deliverAt(cl, []string{"a", "b"}[i], (*smpp.DeliverSM)(part))
	}
	rig.Equal(t, "the reply", receiver.NextText()+receiver.NextText(), long)
	rig.Equal(t, "its replies", len(c.Get(second).Replies), 1)

	t.Log("query, replace and cancel reach a message of another node")
	later := rig.SMS("447700900005", "later")
	later.ScheduleDeliveryTime = "000001000000000R"
	id, other := atA.Submit(later), atA.Submit(later)
	atC.Expect(&smpp.ReplaceSM{MessageID: id, ShortMessage: []byte("changed")}, smpp.StatusOK)
	atC.Expect(&smpp.CancelSM{MessageID: id}, smpp.StatusOK)
	state, _ := atC.Expect(&smpp.QuerySM{MessageID: id}, smpp.StatusOK).(*smpp.QuerySMResp)
	rig.Equal(t, "its state and text", state.MessageState.String()+" "+a.Get(id).Text, "DELETED changed")
	atC.Expect(&smpp.CancelSM{MessageID: id}, smpp.StatusCancelFailed)
	atC.Expect(&smpp.QuerySM{MessageID: "00000000000007ff"}, smpp.StatusInvalidMessageID)
	atC.Expect(&smpp.CancelSM{Source: later.Source, Dest: later.Dest}, smpp.StatusOK)
	receiver.ExpectReceipt(other, smpp.StateDeleted)

	t.Log("STOP at one node holds at all, and so does its end")
	deliverAt(cl, "c", inbound("447700900001", "STOP"))
	rig.Equal(t, "the reply", receiver.NextText(), "STOP")
	for _, r := range cl.Nodes {
		transmitter(r).Expect(rig.SMS("447700900001", "more"), smpp.StatusSubmitFailed)
	}
	rig.Equal(t, "the status", b.Do(rig.App, http.MethodDelete, "/v1/opt-outs/447700900001", "").Status, http.StatusNoContent)
	atC.Submit(rig.SMS("447700900001", "more"))
	cl.Carrier.Take()

	t.Log("a message leaves from the node that it names, or that its bind does")
	pinned := a.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter, SystemType: "@b"})
	for i := range 6 {
		want := "abc"[i%3 : i%3+1]
		atA.Submit(aimed(want, "447700900006", strconv.Itoa(i)))
		s := cl.Carrier.Take()
		rig.Equal(t, "the sender", sender(cl.Carrier, s), want)
		rig.Equal(t, "the TLVs at the carrier", len(s.TLVs), 0)
		pinned.Submit(rig.SMS("447700900006", "pinned"))
		rig.Equal(t, "the sender", sender(cl.Carrier, cl.Carrier.Take()), "b")
	}
	atA.Expect(aimed("nowhere", "447700900007", "lost"), smpp.StatusInvalidTLVValue)
	rig.Contains(t, a.AwaitFound("to=447700900007", 1)[0].Timeline[0].Reason, `there is no node "nowhere"`)
	a.BindAs(smpp.Bind{SystemID: rig.Other}).Expect(aimed("b", "447700900008", "not allowed"), smpp.StatusTLVNotAllowed)

	t.Log("a node whose accounts differ is shown")
	edit(c, "opt_out = true", "opt_out = true\nmax_binds = 9")
	_, err := c.Run("reload")
	rig.Must(t, err)
	differs := func(n nodes.NodeView) bool { return strings.Contains(strings.Join(n.Differs, " "), "accounts") }
	rig.Eventually(t, "the difference to be seen", func() bool { return differs(view(a).Nodes[2]) })
	rig.Equal(t, "whether a differs", differs(view(a).Nodes[0]), false)
}
