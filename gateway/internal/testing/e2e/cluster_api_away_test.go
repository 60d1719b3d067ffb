package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

// The steps share a cluster, which takes seconds to form.
func TestNodeIsNamedPingedMissedAndRetired(t *testing.T) {
	t.Parallel()
	n := startTrio(t)
	n.fieldOrHeaderNamesTheNode()
	rig.Contains(t, squeezed(n.a, "ping", "b"), "node b is alive: the probe took", "transceiver bound to")
	rig.Contains(t, printed(n.c, "ping"), "node c is alive")
	rig.Contains(t, failed(n.a, 1, "ping", "z"), `there is no node "z"`)
	rig.Contains(t, failed(n.a, 1, "retire", "z"), `there is no node "z"`)
	expectRefusal(n.a, n.a.Do(rig.Operator, http.MethodPost, "/v1/nodes/c/retire", ""), http.StatusConflict)
	n.answersOutlastANode()

	d := n.Add()
	rig.Contains(t, printed(d, "retire", "c"), "Node c is retired.")
	rig.Equal(t, "what is found of its journal", len(d.Search("to=447700900500")), 1)
}

func TestNodeWithoutAQuorumSaysSoAndAsksForNoRestart(t *testing.T) {
	t.Parallel()
	r := rig.NewCluster(t, rig.Setup{}).Nodes[0]
	r.Start()
	rig.Equal(t, "the health", answered(r, "/healthz"), "200 ok\n")
	rig.Equal(t, "whether it accepts", r.Metric("smsgw_accepting"), 0)
	for _, path := range []string{"/readyz", "/v1/messages", "/cgi-bin/sendsms?username=app", "/openapi.json"} {
		a := r.Do(rig.App, http.MethodGet, path, "")
		rig.Equal(t, "the answer to "+path, fmt.Sprint(a.Status, " ", a.Header.Get("Retry-After")), "503 5")
	}
	expectRefusal(r, r.Do("", http.MethodGet, "/v1/cluster", ""), http.StatusUnauthorized)
	expectRefusal(r, r.Do(rig.App, http.MethodGet, "/v1/cluster", ""), http.StatusForbidden)
	rig.Contains(t, printed(r, "nodes"), "this node takes no messages: ")
	failed(r, 1, "ping")
}

// sender returns the node on whose bind a text left.
func (n trio) sender(words string) (nodes []string) {
	for _, l := range fetch[gateway.Status](n.a, rig.Operator, "/v1/status").Carriers[0].Binds {
		for _, p := range fetch[gateway.Capture](n.a, rig.Operator, fmt.Sprintf("/v1/binds/%d/pdus", l.ID)).PDUs {
			for _, f := range p.Fields {
				if f.Value == words {
					nodes = append(nodes, l.Node)
				}
			}
		}
	}
	return nodes
}

func (n trio) fieldOrHeaderNamesTheNode() {
	expect := func(node string, texts ...string) {
		n.T.Helper()
		for _, words := range texts {
			rig.Equal(n.T, "the text", n.Carrier.Take().Text(), words)
			rig.Equal(n.T, "the sender of "+words, n.sender(words), []string{node})
		}
	}
	printed(n.a, "send", "--account", rig.App, "--node", "b", "--to", handset, "named")
	expect("b", "named")
	post(n.a, "", `{"to": "447700900001", "text": "asked", "node": "b", "respond_by": "50ms", "on_no_response": [{"to": "447700900002", "text": "own", "node": "c"}]}`)
	texts := []string{n.Carrier.Take().Text(), n.Carrier.Take().Text()}
	rig.Equal(n.T, fmt.Sprint("the senders of ", texts), slices.Concat(n.sender("asked"), n.sender("own")), []string{"b", "c"})
	post(n.a, "", `{"to": "447700900001", "text": "pinned", "respond_by": "50ms", "on_no_response": [{"to": "447700900002", "text": "heir"}]}`, "Smsgw-Node", "c")
	expect("c", "pinned", "heir")
	const login = "?username=" + rig.App + "&password=" + rig.Password + "&from=Pumps&to=" + handset
	n.a.Do("", http.MethodGet, "/cgi-bin/sendsms"+login+"&text=kannel", "", "Smsgw-Node", "c")
	expect("c", "kannel")
	n.a.Do("", http.MethodGet, "/send"+login+"&content=jasmin", "", "Smsgw-Node", "b")
	expect("b", "jasmin")

	const body = `{"from": "Pumps", "to": "447700900001", "text": "hello", "node": "b"}`
	expectRefusal(n.a, n.a.Do(rig.Other, http.MethodPost, "/v1/messages", body), http.StatusUnprocessableEntity, "body.node", "may not name")
	expectRefusal(n.a, n.a.Do(rig.App, http.MethodPost, "/v1/messages", body, "Smsgw-Node", "c"), http.StatusUnprocessableEntity, "header names another")
	expectRefusal(n.a, n.a.Do("", http.MethodGet, "/cgi-bin/sendsms"+login+"&text=x", "", "Smsgw-Node", "<z>"), http.StatusForbidden, "no node &#34;&lt;z&gt;")
}

func (n trio) answersOutlastANode() {
	keyed := `{"to": "447700900500", "text": "awaited"}`
	open := post(n.c, "", keyed, "Idempotency-Key", "kept").Messages[0]
	submit := n.Carrier.Take()
	n.c.Await(open.ID, "sent")
	n.c.Sync()
	waited := make(chan rig.Answer, 1)
	go func() {
		waited <- n.a.Do(rig.App, http.MethodGet, "/v1/messages/"+open.ID+"?wait=final&timeout=2m", "")
	}()
	n.a.Get(open.ID)
	n.c.Kill()

	// At once, because the journal is away for only a few seconds.
	const part = "(of node c) does not answer"
	var wg sync.WaitGroup
	for path, status := range map[string]int{
		"/v1/messages": 200, "/v1/status": 200, "/v1/traffic": 200, "/v1/audit": 200, "/v1/unmatched": 200,
		"/v1/ledger": 503, "/v1/usage": 503, "/v1/messages.csv": 503, "/v1/messages/" + open.ID: 503,
	} {
		wg.Go(func() {
			if a := n.b.Do(rig.Operator, http.MethodGet, path, ""); a.Status != status || !strings.Contains(a.Body, part) || (status == 503) != (a.Header.Get("Retry-After") != "") {
				n.T.Errorf("%s is answered with %d: %.200s", path, a.Status, a.Body)
			}
		})
	}
	repeat := n.b.Do(rig.App, http.MethodPost, "/v1/messages", keyed, "Idempotency-Key", "kept")
	wg.Wait()
	if repeat.Status != http.StatusServiceUnavailable { // an election in NATS may have held it until the takeover
		rig.Equal(n.T, "the repeat", rig.Decode[gateway.Sent](n.T, repeat).Messages[0].ID, open.ID)
	}

	rig.Eventually(n.T, "the takeover", func() bool { return n.b.Do(rig.Operator, http.MethodGet, "/v1/ledger", "").Status == http.StatusOK })
	rig.Equal(n.T, "the repeat", post(n.b, "", keyed, "Idempotency-Key", "kept").Messages[0].ID, open.ID)
	submit.Report(smpp.StateDelivered)
	rig.Equal(n.T, "the end of the wait", rig.Decode[index.Message](n.T, rig.Receive(n.T, "the wait", waited)).State, "delivered")

	rig.Contains(n.T, failed(n.a, 1, "ping", "c"), "node c is not alive: it is down")
	rig.Contains(n.T, squeezed(n.a, "nodes"), "a (this) up", "c down")
	rig.Contains(n.T, printed(n.a, "status"), "Node c is down.")
	rig.Equal(n.T, "the nodes that are down", n.b.Metric(`smsgw_cluster_nodes{state="down"}`), 1)
	rig.Contains(n.T, printed(n.b, "show", postOne(n.a, handset, "patient", `, "node": "c"`).ID), "only through node c", "waits for node c")
}

func (n trio) nodeRetiresItself() {
	d := n.Add()
	id := postOne(d, handset, "left behind", later()).ID
	rig.Eventually(n.T, "the new journal to be known", func() bool { return len(n.a.Search("q="+id)) == 1 })
	waited := make(chan rig.Answer, 1)
	go func() { waited <- n.a.Do(rig.App, http.MethodGet, "/v1/messages/"+id+"?wait=final&timeout=2m", "") }()
	rig.Contains(n.T, printed(d, "retire", "d"), "is retired")
	rig.Must(n.T, d.Wait())
	parsed, _, _ := timeline.ParseID(id)
	rig.Contains(n.T, printed(n.b, "backup", "--journal", fmt.Sprint(parsed.Journal()), filepath.Join(n.T.TempDir(), "backup")), "Saved 1 message")
	printed(n.c, "cancel", id)
	rig.Equal(n.T, "the end of a wait that was handed over", rig.Decode[index.Message](n.T, rig.Receive(n.T, "the wait", waited)).State, "cancelled")
}
