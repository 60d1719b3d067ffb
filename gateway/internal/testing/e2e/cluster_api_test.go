package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

// A trio is a cluster in which each node holds one of the carrier's binds.
type trio struct {
	*rig.Cluster
	a, b, c *rig.Rig
}

func startTrio(t *testing.T) trio {
	t.Helper()
	const hidden = "[[operator]]\nname = \"support\"\npassword = \"" + rig.Password + "\"\nrole = \"viewer\"\nhide_text = true\n"
	c := rig.StartCluster(t, rig.Setup{
		Account: appTwilio + "choose_node = true\nopt_out = true\nsender = \"Pumps\"", Carrier: "binds = 3\nreceipts.ids = \"same\"", Rest: hidden,
		Cluster: `lease = "15s"`, // so that the others keep theirs through the election that a death may cause
	})
	for _, r := range c.Nodes {
		rig.Eventually(t, "each node to hold a bind, and to be known to "+r.Node, func() bool {
			return slices.Equal(holders(r), []string{"a", "b", "c"})
		})
	}
	return trio{c, c.Nodes[0], c.Nodes[1], c.Nodes[2]}
}

// holders returns the node of each bind to the carrier that is ready for use.
func holders(r *rig.Rig) (nodes []string) {
	for _, l := range fetch[gateway.Status](r, rig.Operator, "/v1/status").Carriers[0].Binds {
		if l.Bound && l.Limit == "idle" {
			nodes = append(nodes, l.Node)
		}
	}
	return slices.Sorted(slices.Values(nodes))
}

func idsOf(messages []index.Message) (ids []string) {
	for _, m := range messages {
		ids = append(ids, m.ID)
	}
	return ids
}

func expectRefusal(r *rig.Rig, a rig.Answer, status int, pieces ...string) {
	r.T.Helper()
	rig.Equal(r.T, "the status of "+a.Body, a.Status, status)
	rig.Contains(r.T, a.Body, pieces...)
}

// The steps share a cluster, which takes seconds to form.
func TestEveryNodeAnswersForTheWholeCluster(t *testing.T) {
	t.Parallel()
	n := startTrio(t)
	n.countsAddUp()
	n.idLeadsToItsJournal()
	n.searchPagesThroughAll()
	n.actionsCountEverywhereFirst()
	n.keyThatAllGetAtOnceSendsOne()
	n.twilioRoutesSpanTheCluster()
	n.bindsAreFoundOnTheirNodes()
	n.receiptIsExplainedByAnotherJournal()
	n.optOutHoldsEverywhere()
	expectLoginsToSpanTheCluster(n.Cluster)
	n.nodeRetiresItself()
}

func (n trio) countsAddUp() {
	for _, r := range n.Nodes {
		id := postOne(r, handset, "counted", "").ID
		n.Carrier.Take().Report(smpp.StateDelivered)
		rig.Equal(n.T, "the state after a wait", fetch[index.Message](n.c, rig.App, "/v1/messages/"+id+"?wait=final").State, "delivered")
	}
	rig.Contains(n.T, squeezed(n.b, "status"), "This is node b, in a cluster of 3", "3 of 3", " on c ", "accepted 3 = final 3 + open 0")
	rig.Equal(n.T, "the recount", recount(n.c).Final, 3)
	rig.Contains(n.T, n.a.Do(rig.App, http.MethodGet, "/v1/usage.csv?by=account", "").Body, "\n,app,,,3,3,3,0,3,0,0,3\n")
	total := fetch[gateway.Traffic](n.b, rig.App, "/v1/traffic?by=carrier").Lines[0].Total
	rig.Equal(n.T, "the traffic", fmt.Sprint(total.Submitted, total.Delivered, total.DelayP50 != nil), "3 3 true")
	rig.Equal(n.T, "another account's", fetch[gateway.Traffic](n.b, rig.Other, "/v1/traffic").All.Total.Submitted, 0)
	rig.Equal(n.T, "the audit", squeezed(n.a, "audit", "--json"), squeezed(n.b, "audit", "--json"))
	rig.Equal(n.T, "the recount's entries", strings.Count(printed(n.a, "audit", "verify"), "Verify the stored data"), 1)
	rig.Equal(n.T, "the nodes that are up", n.a.Metric(`smsgw_cluster_nodes{state="up"}`), 3)
}

func (n trio) idLeadsToItsJournal() {
	path := "/v1/messages/" + postOne(n.a, handset, "marzipan", later()+`, "respond_by": "1h"`).ID
	rig.Equal(n.T, "the message", n.b.Do(rig.App, http.MethodGet, path, "").Body, n.a.Do(rig.App, http.MethodGet, path, "").Body)
	rig.Equal(n.T, "the hidden text", fetch[index.Message](n.b, "support", path).Text, "")
	rig.Equal(n.T, "the state at the timeout", fetch[index.Message](n.b, rig.App, path+"?wait=final&timeout=50ms").State, "scheduled")
	expectRefusal(n.b, n.b.Do(rig.Other, http.MethodGet, path, "", "Smsgw-Caller", `{"operator": "ops", "role": "admin"}`), http.StatusNotFound)
	expectRefusal(n.b, n.b.Do(rig.Other, http.MethodGet, path+"?wait=final", ""), http.StatusNotFound)
	expectRefusal(n.b, n.b.Do("support", http.MethodPost, path+"/cancel", ""), http.StatusForbidden)
	for _, query := range []string{"", "?wait=final"} {
		expectRefusal(n.b, n.b.Do(rig.App, http.MethodGet, path[:len(path)-3]+"7ff"+query, ""), http.StatusNotFound, "no message with this id")
	}
	rig.Contains(n.T, n.c.Do(rig.App, http.MethodPost, path+"/replace", `{"text": "nougat"}`).Body, `"text":"nougat"`)
	rig.Contains(n.T, n.b.Do(rig.App, http.MethodPost, strings.Replace(path, "messages", "groups", 1)+"/cancel", "").Body, `"outcome":"cancelled"`)
	expectRefusal(n.c, n.c.Do(rig.Operator, http.MethodPost, path+"/cancel", ""), http.StatusConflict, `"state":"cancelled"`)
	entry := fetch[gateway.AuditLog](n.a, rig.Operator, "/v1/audit?limit=1").Entries[0]
	rig.Equal(n.T, "the audit's entry", fmt.Sprint(entry.Action, " ", entry.Status), "POST "+path+"/cancel 409")
}

func (n trio) searchPagesThroughAll() {
	var sent, found []string
	for i := range 10 {
		sent = append(sent, postOne(n.Nodes[i*i%3+i/8], "447700900200", "about order77", later()).ID)
	}
	slices.Sort(sent)
	slices.Reverse(sent)
	for i, cursor := 0, ""; i == 0 || cursor != ""; i++ {
		page := fetch[gateway.Results](n.Nodes[i%3], rig.App, "/v1/messages?q=order77&limit=3&cursor="+cursor)
		found, cursor = append(found, idsOf(page.Messages)...), page.Cursor
	}
	rig.Equal(n.T, "what the words find", found, sent)
	rig.Equal(n.T, "the rows of an export", strings.Count(printed(n.c, "search", "--csv", "order77"), "about order77"), len(sent))
	rig.Equal(n.T, "what hidden words find", len(fetch[gateway.Results](n.a, "support", "/v1/messages?q=order77").Messages), 0)
	rig.Equal(n.T, "what another account finds", len(fetch[gateway.Results](n.a, rig.Other, "/v1/messages").Messages), 0)
	exact := postOne(n.c, "447700900201", "hello", later()+`, "reference": "order77"`)
	rig.Equal(n.T, "what is found once one journal has an exact match", idsOf(n.a.Search("q=order77")), append([]string{exact.ID}, sent...))
	expectRefusal(n.a, n.a.Do(rig.App, http.MethodGet, "/v1/messages?state=lost", ""), http.StatusUnprocessableEntity, `"location":"query.state"`)
}

// actionsCountEverywhereFirst acts on the messages of the step before.
func (n trio) actionsCountEverywhereFirst() {
	rig.Contains(n.T, printed(n.b, "cancel", "--to", "447700900200"), "would be cancelled: 10")
	rig.Contains(n.T, failed(n.b, 1, "cancel", "--to", "447700900200", "--count", "9"), "10 match now", "nothing was done")
	rig.Contains(n.T, printed(n.b, "cancel", "--to", "447700900200", "--count", "10"), "cancelled: 10")
	erased := rig.Decode[gateway.Erased](n.T, n.c.Do(rig.Operator, http.MethodPost, "/v1/erase", `{"number": "447700900200"}`))
	rig.Equal(n.T, "the erasure", erased, gateway.Erased{Erased: 10})
	rig.Equal(n.T, "what is left", len(n.a.Search("to=447700900200")), 0)
}

func (n trio) keyThatAllGetAtOnceSendsOne() {
	const keys = 8
	body := `{"to": "447700900300", "text": "once"` + later() + `}`
	var answers [keys][3]rig.Answer
	var wg sync.WaitGroup
	for key := range answers {
		for i, r := range n.Nodes {
			wg.Go(func() {
				answers[key][i] = r.Do(rig.App, http.MethodPost, "/v1/messages", body, "Idempotency-Key", fmt.Sprint("ké y.*>", key))
			})
		}
	}
	wg.Wait()
	for _, same := range answers {
		var ids []string
		var replayed string
		for _, a := range same {
			ids, replayed = append(ids, rig.Decode[gateway.Sent](n.T, a).Messages[0].ID), replayed+a.Header.Get("Idempotent-Replayed")
		}
		rig.Equal(n.T, "the ids and the replays of one key", fmt.Sprint(len(slices.Compact(ids)), replayed), "1truetrue")
	}
	rig.Equal(n.T, "the messages", len(n.a.Search("to=447700900300")), keys)
	for _, r := range n.Nodes {
		other := r.Do(rig.App, http.MethodPost, "/v1/messages", `{"to": "447700900300", "text": "twice"}`, "Idempotency-Key", "ké y.*>0")
		expectRefusal(r, other, http.StatusUnprocessableEntity, "another request")
	}
}

func (n trio) bindsAreFoundOnTheirNodes() {
	app := n.c.BindAs(smpp.Bind{SystemID: rig.Other, Mode: smpp.Transmitter})
	var listed []string
	for i, cursor := 0, "0"; cursor != ""; i++ {
		page := fetch[gateway.Binds](n.Nodes[i%3], rig.Operator, "/v1/binds?state=bound&limit=1&cursor="+cursor)
		listed, cursor = append(listed, page.Binds[0].Side+" "+page.Binds[0].Node), page.Cursor
		rig.Equal(n.T, "the node of a capture", fetch[gateway.Capture](n.a, rig.Operator, fmt.Sprintf("/v1/binds/%d/pdus", page.Binds[0].ID)).Bind.Node, page.Binds[0].Node)
	}
	slices.Sort(listed[1:])
	rig.Equal(n.T, "the binds", listed, []string{"application c", "carrier a", "carrier b", "carrier c"})
	for _, l := range fetch[gateway.Status](n.b, rig.Operator, "/v1/status").Carriers[0].Binds {
		rig.Contains(n.T, printed(n.b, "binds", fmt.Sprint(l.ID)), fmt.Sprint(l.ID, " on ", l.Node), "bind_transceiver")
	}
	id := fmt.Sprint(fetch[gateway.Binds](n.a, rig.Operator, "/v1/binds?side=application").Binds[0].ID)
	file := n.a.Do(rig.Operator, http.MethodGet, "/v1/binds/"+id+"/pcap", "")
	rig.Contains(n.T, file.Header.Get("Content-Disposition")+file.Body, "bind-"+id+".pcap", rig.Other)
	expectRefusal(n.a, n.a.Do(rig.Operator, http.MethodGet, "/v1/binds/19999/pdus", ""), http.StatusNotFound)
	printed(n.b, "binds", id, "--drop")
	rig.Receive(n.T, "the bind's end", app.Session.Context().Done())
}

func (n trio) receiptIsExplainedByAnotherJournal() {
	for i, r := range n.Nodes {
		id := postOne(r, handset, "hello", "").ID
		n.Carrier.Next().Accept(fmt.Sprintf("%x", 0xabc123+i))
		r.Await(id, "sent")
		n.Carrier.Deliver(sim.Receipt(rig.SMS(handset, ""), fmt.Sprint(0xabc123+i), smpp.StateDelivered, 0))
		receipts := fetch[gateway.Unmatched](n.a, rig.Operator, "/v1/unmatched?parked=true").Receipts
		rig.Equal(n.T, "the receipts", len(receipts), i+1)
		rig.Equal(n.T, "the cause", receipts[0].Cause+" "+receipts[0].Message, "id_form "+id)
	}
}

func (n trio) optOutHoldsEverywhere() {
	const path = "/v1/opt-outs/447700900400"
	rig.Equal(n.T, "the status", n.a.Do(rig.App, http.MethodPut, path, "").Status, http.StatusNoContent)
	rig.Equal(n.T, "the list", len(fetch[gateway.OptOuts](n.b, rig.App, "/v1/opt-outs").OptOuts), 1)
	rig.Equal(n.T, "the message", postOne(n.c, "447700900400", "hello", "").State, "refused")
	rig.Equal(n.T, "the status", n.c.Do(rig.App, http.MethodDelete, path, "").Status, http.StatusNoContent)
	expectRefusal(n.b, n.b.Do(rig.App, http.MethodGet, path, ""), http.StatusNotFound)
}
