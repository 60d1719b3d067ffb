package e2e

import (
	"net/http"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestSingleGatewayProbesItselfAndKnowsNoNode(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "choose_node = true"})
	r.AwaitLinks("a", 1)
	rig.Contains(t, squeezed(r, "ping"), "the gateway is alive: the probe took", "carrier a 1 transceiver bound to")
	rig.Contains(t, failed(r, 1, "ping", "b"), `there is no node "b"`)
	rig.Contains(t, failed(r, 1, "nodes"), "not part of a cluster")
	rig.Contains(t, failed(r, 1, "send", "--account", rig.App, "--node", "b", "--from", rig.Number, "--to", handset, "hello"), `smsgw: node: there is no node "b"`)
	rig.Equal(t, "the status of a route for peers", r.Do(rig.Operator, http.MethodGet, "/peer/standing", "").Status, http.StatusNotFound)
	r.Bind().ExpectNothingElse(r.Carrier)
}
