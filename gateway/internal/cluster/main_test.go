package cluster_test

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestMain(m *testing.M) { rig.Main(m) }

func view(r *rig.Rig) nodes.View {
	return rig.Decode[nodes.View](r.T, r.Do(rig.Operator, http.MethodGet, "/v1/cluster", ""))
}

// awaitCopies waits until every node is up, and every journal has two copies of its store.
func awaitCopies(r *rig.Rig, count int) {
	r.T.Helper()
	rig.Eventually(r.T, "two copies of each store", func() bool {
		v := view(r)
		return len(v.Nodes) == count && !slices.ContainsFunc(v.Nodes, func(n nodes.NodeView) bool { return n.State != nodes.Up }) &&
			!slices.ContainsFunc(v.Journals, func(j nodes.JournalView) bool { return len(j.Copies) != 2 || j.Host == "" })
	})
}

// ownName has each node bind to the carrier under its own id, so that the carrier can tell them apart.
func ownName(c *rig.Cluster) {
	for _, r := range c.Nodes {
		edit(r, `system_id = "gw"`, `system_id = "`+r.Node+`"`)
	}
}

func holders(c *rig.Carrier) string {
	var nodes []string
	for _, b := range c.Binds() {
		nodes = append(nodes, b.SystemID)
	}
	return strings.Join(slices.Sorted(slices.Values(nodes)), "")
}

func sender(c *rig.Carrier, s *rig.Submit) string {
	binds := c.Binds()
	return binds[slices.IndexFunc(binds, func(b rig.Bind) bool { return b.Session == s.Session })].SystemID
}

// deliverAt sends a PDU on one node's bind, until it is acknowledged.
func deliverAt(c *rig.Cluster, node string, pdu *smpp.DeliverSM) {
	c.T.Helper()
	rig.Eventually(c.T, "node "+node+" to acknowledge", func() bool {
		return slices.ContainsFunc(c.Carrier.Binds(), func(b rig.Bind) bool { return b.SystemID == node && b.Call(c.T.Context(), pdu).Err == nil })
	})
}

func inbound(from, words string) *smpp.DeliverSM {
	m := rig.SMS(rig.Number, words)
	m.Source.Addr, m.RegisteredDelivery = from, 0
	return (*smpp.DeliverSM)(m)
}

func aimed(node, to, words string) *smpp.SubmitSM {
	m := rig.SMS(to, words)
	m.TLVs = append(m.TLVs, smpp.TLV{Tag: pdu.TagNode, Value: []byte(node)})
	return m
}

func transmitter(r *rig.Rig) *rig.Application {
	return r.BindAs(smpp.Bind{SystemID: rig.App, Mode: smpp.Transmitter})
}

func edit(r *rig.Rig, old, with string) {
	text, err := os.ReadFile(r.Config)
	rig.Must(r.T, err)
	rig.Contains(r.T, string(text), old)
	r.Write("smsgw.toml", strings.Replace(string(text), old, with, 1))
}
