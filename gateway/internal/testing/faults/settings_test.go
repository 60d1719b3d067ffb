//go:build integration

package faults

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// put stores an object through a node. It asks again while the cluster cannot, as a client is told to.
func put(r *rig.Rig, path, body string) gateway.Object {
	r.T.Helper()
	var a rig.Answer
	rig.Eventually(r.T, "node "+r.Node+" to take "+path, func() bool {
		a = r.Do(rig.Operator, http.MethodPut, path, body)
		return a.Status != http.StatusServiceUnavailable
	})
	return rig.Decode[gateway.Object](r.T, a)
}

func addToFile(r *rig.Rig, tables string) {
	r.T.Helper()
	text, err := os.ReadFile(r.Config)
	rig.Must(r.T, err)
	r.Write("smsgw.toml", string(text)+tables)
	_, err = r.Run("reload")
	rig.Must(r.T, err)
}

func TestOutsideSettingsChangeUnderLoadWhileANodeIsKilled(t *testing.T) {
	t.Parallel()
	tr := startTrial(t, 1, rig.Setup{})
	first, victim, last := tr.Nodes[0], tr.Nodes[1], tr.Nodes[2]
	supplier := rig.NewCarrier(t)
	// expectInForce requires that a node has a revision of the route, and sends a new customer's message by it.
	expectInForce := func(r *rig.Rig, account string, revision int) {
		t.Helper()
		route := rig.Decode[gateway.Object](t, r.Do(rig.Operator, http.MethodGet, "/v1/routes/denver", ""))
		rig.Equal(t, "the revision on node "+r.Node, route.Meta.Revision, revision)
		app := r.BindAs(smpp.Bind{SystemID: account, Mode: smpp.Transmitter})
		defer app.Close()
		m := rig.SMS("13035550100", fmt.Sprint(account, r.Node, revision))
		m.RegisteredDelivery = 0
		rig.Eventually(t, "node "+r.Node+" to accept a message", func() bool { return app.Call(t.Context(), m).Err == nil })
		got := supplier.Take()
		for got.Text() != string(m.ShortMessage) { // one that was in doubt comes twice
			got = supplier.Take()
		}
		rig.Equal(t, "the sender that the route sets", got.Source.Addr, fmt.Sprint("Rev", revision))
	}
	revise := func(r *rig.Rig, revision int) {
		t.Helper()
		o := put(r, "/v1/routes/denver", fmt.Sprintf(`{"prefixes": ["1303", "1720%d"], "carriers": ["b"], "sender": "Rev%[1]d"}`, revision))
		rig.Equal(t, "the revision", o.Meta.Revision, revision)
	}
	tr.underLoad(func() {
		put(first, "/v1/routes/rest", `{"carriers": ["a"]}`)
		put(victim, "/v1/carriers/b", fmt.Sprintf(`{"address": %q, "system_id": "gw"}`, supplier.Address))
		put(last, "/v1/accounts/early", `{"password": "secret"}`)
		revise(first, 1)
		addToFile(last, "[[operator]]\nname = \"local\"\npassword = \"secret\"\n")
		rig.Eventually(t, "a warning of what does not fit one node's file", func() bool {
			return strings.Contains(fmt.Sprint(put(first, "/v1/operators/local", `{"password": "another"}`).Meta.Warnings), "on node "+last.Node)
		})
		for _, r := range tr.Nodes {
			expectInForce(r, "early", 1)
		}
		tr.takeover(victim, func() {
			revise(victim, 2)
			victim.Kill()
			revise(last, 3)
			put(first, "/v1/accounts/late", `{"password": "secret"}`)
			revise(first, 4)
		})
		expectInForce(last, "late", 4)
		victim.Start()
		victim.BindAs(smpp.Bind{SystemID: "early", Mode: smpp.Transmitter}).Close() // before it has joined
		victim.AwaitReady()
		expectInForce(victim, "late", 4)
	})
}
