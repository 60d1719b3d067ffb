package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestConsoleShowsTheWholeClusterAndWhatIsAmiss(t *testing.T) {
	t.Parallel()
	setup := rig.Setup{Account: "choose_node = true", Carrier: "binds = 3", Cluster: `lease = "15s"`} // the others keep theirs through an election
	nodes := rig.StartCluster(t, setup).Nodes
	admin := logIn(nodes[0], rig.Operator)
	await := func(path string, pieces ...string) {
		t.Helper()
		for _, piece := range pieces {
			rig.Eventually(t, path+" to show "+piece, func() bool { return strings.Contains(admin.get(path).Body, piece) })
		}
	}
	await("/binds", `href="/cluster"`)
	await("/", "on node a", "on node b", "on node c")
	account := logIn(nodes[0], rig.App)
	rig.Equal(t, "an account's status", account.get("/cluster").Status, http.StatusForbidden)
	rig.Equal(t, "whether an account is offered the page", strings.Contains(account.get("/messages").Body, "/cluster"), false)

	expectHiddenAcrossNodes(t, nodes[0], nodes[1])

	admin.post("/cluster/ping", url.Values{"node": {"b"}})
	rig.Contains(t, admin.get("/cluster").Body, "Node b is alive", "Ping node c", "reads format", "The cluster has data format")

	setup.Account += "\nrate = 5"
	nodes[1].Configure(setup)
	_, err := nodes[1].Run("reload")
	rig.Must(t, err)
	await("/", "Node b differs from the others in its accounts")
	await("/cluster", "Differs in accounts")

	nodes[2].Kill()
	rig.Contains(t, admin.get("/").Body, "This page is incomplete:</b> journal", "(of node c) does not answer", "There is no ledger for now")
	await("/cluster", "Node c is down", "taken over")
	await("/", "Node c is down", "balanced")
	rig.Contains(t, admin.post("/cluster/ping", url.Values{"node": {"c"}}).Body, "Node c is not alive: it is down")
	nodes[1].AwaitReady()
	await("/messages/"+send(nodes[1], rig.App, handset, "Hello", `, "node": "c"`).ID, "waits for node c", "Node c does not answer")
}
