//go:build integration

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/tool/httpsim"
	"github.com/smsgw/smsgw/smpp"
)

func TestOutsidePowerCutsUnderLoadLoseNothingThroughASupplier(t *testing.T) {
	t.Parallel()
	v := newVolume(t, "1G")
	surviveFaultsOverHTTP(t, httpsim.Infobip, v.dir, 3, 500, func(r *rig.Rig) { r.Kill(); v.cutPower() })
}

func TestOutsideClusterSharesASuppliersWindowAndMovesItsLink(t *testing.T) {
	t.Parallel()
	const window = 4
	s := newSupplier(t, httpsim.Options{Kind: httpsim.Vonage, Latency: 10 * time.Millisecond})
	c := rig.StartCluster(t, rig.Setup{Public: true, Cluster: `lease = "15s"`, Rest: s.table("window = 4") + onlyRouteTo(s)})
	first := c.Nodes[0] // which gets every callback
	ledger := s.keepLedger(first)
	load := func() {
		before := s.Counts().Taken
		var stops []func()
		for _, r := range c.Nodes {
			stops = append(stops, ledger.Attend(r, smpp.Transceiver, 4, 20*time.Millisecond))
		}
		rig.Eventually(t, "the supplier to be sent more", func() bool { return s.Counts().Taken >= before+200 })
		for _, stop := range stops {
			stop()
		}
	}
	load()
	holder := fetch[gateway.Status](first, rig.Operator, "/v1/status").Carriers[1].Binds[0].Node
	r := c.Nodes[slices.IndexFunc(c.Nodes, func(r *rig.Rig) bool { return r.Node == holder })]
	r.Stop()
	c.Start()
	load()
	ledger.Settle(window)
	if most := s.mostAtOnce(); most > window {
		t.Errorf("the supplier had %d requests at once, and the window is %d", most, window)
	}
}
