//go:build integration

package outside

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index/elastic/elastictest"
	"github.com/smsgw/smsgw/smpp"
)

func TestOutsideSearchOutlivesAnOutageAndTheIndexCatchesUp(t *testing.T) {
	t.Parallel()
	cluster := elastictest.Start(t)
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
	awaitDocuments := func(n int) {
		rig.Eventually(t, fmt.Sprint(n, " finished documents"), func() bool {
			response, err := http.Get(cluster + "/smsgw-*/_count?q=state:delivered+AND+timeline.event:notified")
			rig.Must(t, err)
			defer func() { _ = response.Body.Close() }()
			body, _ := io.ReadAll(response.Body)
			return strings.Contains(string(body), fmt.Sprintf(`"count":%d,`, n))
		})
	}

	deliver(3)
	awaitDocuments(3)
	awaitSearch("elasticsearch", 3)

	link.setOff(true)
	deliver(5)
	awaitSearch("local", 8)
	r.Stop() // what is still to be exported must outlive a restart
	r.Start()
	awaitDocuments(3)

	link.setOff(false)
	awaitDocuments(8)
	awaitSearch("elasticsearch", 8)

	r.Carrier.Inbound(handset, rig.Number, "held, because nobody is bound")
	link.setOff(true)
	out, _ := r.Run("erase", handset)
	rig.Contains(t, out, "not yet in Elasticsearch")
	link.setOff(false)
	rig.Eventually(t, "the erasure", func() bool { out, _ = r.Run("erase", handset); return strings.Contains(out, "1 are left") })
	rig.Contains(t, out, "erased from Elasticsearch: 8")
	awaitDocuments(0)
	awaitSearch("elasticsearch", 0)

	out, err := r.Run("bench", "--messages", "100", "--receipt-delay", "0s", "--dir", t.TempDir(), "--elasticsearch", cluster)
	rig.Must(t, err)
	rig.Contains(t, out, "Elasticsearch took")
}
