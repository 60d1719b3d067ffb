package cluster_test

import (
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestOneBindAndOneSetOfLimitsServeTheWholeCluster(t *testing.T) {
	t.Parallel()
	const rate, each = 50, 50
	cl := rig.NewCluster(t, rig.Setup{
		Carrier: "window = 2\nrate = " + strconv.Itoa(rate), Account: "choose_node = true",
		Rest: "[[account]]\nname = \"capped\"\npassword = \"secret\"\ndaily_cap = 3\n[[account]]\nname = \"slow\"\npassword = \"secret\"\nrate = 0.001\nburst = 2\n",
	})
	ownName(cl)
	cl.Start()
	cl.Carrier.AwaitBinds(1)
	var apps []*rig.Application
	for _, r := range cl.Nodes {
		r.AwaitLinks("a", 1)
		apps = append(apps, transmitter(r))
	}

	t.Log("every node sends on the one bind, within its window and its rate")
	var unanswered, most, got atomic.Int64
	cl.Carrier.Handle(func(s *rig.Submit) {
		most.Store(max(most.Load(), unanswered.Add(1)))
		time.AfterFunc(5*time.Millisecond, func() { unanswered.Add(-1); s.Accept(""); got.Add(1) })
	})
	began := time.Now()
	var senders sync.WaitGroup
	for _, app := range apps {
		senders.Go(func() { app.Flood(each, func(int) *smpp.SubmitSM { return rig.SMS("447700900001", "hello") }) })
	}
	senders.Wait()
	rig.Eventually(t, "all messages", func() bool { return got.Load() == 3*each })
	// A busy machine can only make it slower. Three rates of their own would take a third of the time.
	if took, least := time.Since(began), 3*each*time.Second/rate*2/3; took < least || most.Load() > 2 || len(cl.Carrier.Binds()) != 1 {
		t.Fatalf("they took %v, with %d at once, on %d binds", took, most.Load(), len(cl.Carrier.Binds()))
	}
	cl.Carrier.Handle(nil)

	t.Log("what an account has used at one node is missing at the others")
	for account, status := range map[string]smpp.Status{"capped": smpp.StatusSubmitFailed, "slow": smpp.StatusThrottled} {
		first, second := cl.Nodes[0].BindAs(smpp.Bind{SystemID: account}), cl.Nodes[1].BindAs(smpp.Bind{SystemID: account})
		later := rig.SMS("447700900002", "later")
		later.ScheduleDeliveryTime = "000001000000000R"
		first.Submit(later)
		first.Submit(later)
		rig.Eventually(t, "the first node to refuse", func() bool { return first.Call(t.Context(), later).Status == status })
		time.Sleep(2 * time.Second) // many reports' time; a submit that came sooner would use what it tests
		second.Expect(later, status)
	}

	t.Log("the bind moves to a node that a message names; of one priority, that message goes first")
	target := map[string]string{"a": "b", "b": "c", "c": "a"}[holders(cl.Carrier)]
	rig.Equal(t, "the status", cl.Nodes[1].Do(rig.Operator, http.MethodPost, "/v1/accounts/app/pause", "").Status, http.StatusNoContent)
	apps[0].Submit(rig.SMS("447700900003", "anywhere"))
	apps[0].Submit(aimed(target, "447700900003", "there"))
	rig.Equal(t, "the status", cl.Nodes[2].Do(rig.Operator, http.MethodPost, "/v1/accounts/app/resume", "").Status, http.StatusNoContent)
	for range 2 {
		if s := cl.Carrier.Take(); s.Text() == "there" {
			rig.Equal(t, "the sender", sender(cl.Carrier, s), target)
		}
	}
	rig.Equal(t, "the status", cl.Nodes[1].Do(rig.Operator, http.MethodPost, "/v1/accounts/app/pause", "").Status, http.StatusNoContent)
	apps[0].Submit(rig.SMS("447700900003", "anywhere"))
	apps[0].Submit(aimed(target, "447700900003", "there"))
	rig.Equal(t, "the status", cl.Nodes[2].Do(rig.Operator, http.MethodPost, "/v1/accounts/app/resume", "").Status, http.StatusNoContent)
	rig.Equal(t, "the order", cl.Carrier.Take().Text()+" "+cl.Carrier.Take().Text(), "there anywhere")
}
