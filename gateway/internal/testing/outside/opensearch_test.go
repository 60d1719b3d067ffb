//go:build integration

package outside

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index/elastic/elastictest"
	"github.com/smsgw/smsgw/smpp"
)

func TestOutsideOpenSearch(t *testing.T) {
	t.Parallel()
	cluster := elastictest.Start(t)
	for name, test := range map[string]func(*testing.T, string){
		"search outlives an outage and the index catches up": searchOutlivesAnOutage,
		"a blocked index holds up only its own day":          blockedIndexHoldsUpOnlyItsOwnDay,
		"erasure spares the open messages of every journal":  erasureSparesEveryJournalsOpenMessages,
		"a cluster knows one handset in both its forms":      clusterKnowsOneHandsetInBothForms,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cluster)
		})
	}
}

// awaitDocuments waits until so many documents in a prefix's open indices match a query.
func awaitDocuments(t *testing.T, cluster, prefix, query string, n int) {
	t.Helper()
	rig.Eventually(t, fmt.Sprint(n, " documents that match ", query), func() bool {
		// A new index refuses this until its shard has started.
		response, err := http.Get(cluster + "/" + prefix + "-2*/_count?q=" + url.QueryEscape(query))
		rig.Must(t, err)
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		rig.Must(t, err)
		return strings.Contains(string(body), fmt.Sprintf(`"count":%d,`, n))
	})
}

func erasureSparesEveryJournalsOpenMessages(t *testing.T, cluster string) {
	c := rig.StartCluster(t, rig.Setup{Rest: fmt.Sprintf("[elasticsearch]\naddresses = [%q]\nindex = \"shared\"\n", cluster)})
	for _, node := range c.Nodes {
		app := node.Bind()
		id := app.Submit(rig.SMS(handset, "Closed"))
		c.Carrier.Take().Report(smpp.StateDelivered)
		app.ExpectReceipt(id, smpp.StateDelivered)
		app.Submit(rig.SMS(handset, "Open"))
		c.Carrier.Take()
	}
	awaitDocuments(t, cluster, "shared", "*", 6)
	out, _ := c.Nodes[1].Run("erase", handset) // it fails because some are left
	rig.Contains(t, out, "erased from Elasticsearch: 3", "3 are left")
	awaitDocuments(t, cluster, "shared", "text:Open", 3)
	awaitDocuments(t, cluster, "shared", "*", 3)

	elastictest.Do(t, http.MethodPut, cluster+"/shared-2025.01.01", "")
	elastictest.Do(t, http.MethodPost, cluster+"/shared-2025.01.01/_close", "")
	out, err := c.Nodes[2].Run("erase", handset, "--force")
	rig.Equal(t, "failure", err != nil, true)
	rig.Contains(t, out, "shared-2025.01.01 (it is closed)", "erase it again")
	awaitDocuments(t, cluster, "shared", "*", 0)
}

func clusterKnowsOneHandsetInBothForms(t *testing.T, cluster string) {
	const national, other = "07700900123", "337700900123"
	c := rig.StartCluster(t, rig.Setup{
		Account: "opt_out = true",
		Rest:    fmt.Sprintf("[elasticsearch]\naddresses = [%q]\nindex = 'forms'\n[[route]]\ncarriers = ['a']\nstrip_prefix = '44'\nadd_prefix = '0'", cluster),
	})
	for i, to := range []string{handset, national, other} {
		c.Nodes[i].Bind().Submit(rig.SMS(to, "Offer"))
		c.Carrier.Take().Report(smpp.StateDelivered)
	}
	c.Carrier.Inbound(national, rig.Number, "STOP")
	awaitDocuments(t, cluster, "forms", "*", 4)
	for _, node := range c.Nodes {
		rig.Equal(t, "the opt-out", node.Do(rig.App, http.MethodGet, "/v1/opt-outs/"+handset, "").Status, http.StatusOK)
	}
	found := rig.Decode[find.Results](t, c.Nodes[2].Do(rig.App, http.MethodGet, "/v1/messages?q="+handset, ""))
	rig.Equal(t, "what is found", fmt.Sprint(len(found.Messages), " in ", found.Source), "3 in elasticsearch")

	_, err := c.Nodes[2].Run("erase", "+"+handset, "--force")
	rig.Must(t, err)
	awaitDocuments(t, cluster, "forms", "*", 1)
	awaitDocuments(t, cluster, "forms", "to:"+other, 1)
}

func searchOutlivesAnOutage(t *testing.T, cluster string) {
	link := startProxy(t, strings.TrimPrefix(cluster, "http://"))
	r := rig.Start(t, rig.Setup{Rest: fmt.Sprintf("[elasticsearch]\naddresses = [\"http://%s\"]\n", link.Address)})
	app := r.Bind()
	deliver := func(n int) {
		for range n {
			id := app.Submit(rig.SMS(handset, "Hello"))
			r.Carrier.Take().Report(smpp.StateDelivered)
			app.ExpectReceipt(id, smpp.StateDelivered)
		}
	}
	awaitSearch := func(source string, n int) {
		rig.Eventually(t, fmt.Sprint(n, " messages from ", source), func() bool {
			found := rig.Decode[find.Results](t, r.Do(rig.App, http.MethodGet, "/v1/messages?state=delivered&to=%2B"+handset, ""))
			return found.Source == source && len(found.Messages) == n
		})
	}
	awaitFinished := func(n int) { awaitDocuments(t, cluster, "smsgw", "state:delivered AND timeline.event:notified", n) }

	deliver(3)
	awaitFinished(3)
	awaitSearch("elasticsearch", 3)

	link.setOff(true)
	deliver(5)
	awaitSearch("local", 8)
	r.Stop() // what is still to be exported must outlive a restart
	r.Start()
	awaitFinished(3)

	link.setOff(false)
	awaitFinished(8)
	awaitSearch("elasticsearch", 8)

	r.Carrier.Inbound(handset, rig.Number, "held, because nobody is bound")
	link.setOff(true)
	out, _ := r.Run("erase", handset)
	rig.Contains(t, out, "not yet in Elasticsearch")
	link.setOff(false)
	rig.Eventually(t, "the erasure", func() bool { out, _ = r.Run("erase", handset); return strings.Contains(out, "1 are left") })
	rig.Contains(t, out, "erased from Elasticsearch: 8")
	awaitFinished(0)
	awaitSearch("elasticsearch", 0)

	out, err := r.Run("bench", "--messages", "100", "--receipt-delay", "0s", "--dir", t.TempDir(), "--elasticsearch", cluster)
	rig.Must(t, err)
	rig.Contains(t, out, "Elasticsearch took")
}
