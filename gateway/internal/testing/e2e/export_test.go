package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestOutageOfElasticsearchThatOutlastsTheHistoryLosesNoDocument(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	bulks := make(chan string, 100)
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case !up.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/_bulk":
			bulks <- string(body)
			items := strings.Repeat(`,{"index":{"status":201}}`, strings.Count(string(body), "\n")/2)
			_, _ = fmt.Fprintf(w, `{"items":[%s]}`, items[1:])
		default:
			_, _ = io.WriteString(w, "null")
		}
	}))
	t.Cleanup(cluster.Close)
	elasticsearch := fmt.Sprintf("[elasticsearch]\naddresses = [%q]\n", cluster.URL)
	r := rig.Start(t, rig.Setup{Rest: elasticsearch})
	app := r.Bind()
	id := app.Submit(rig.SMS(handset, "Hello"))
	r.Carrier.Take().Report(smpp.StateDelivered)
	app.ExpectReceipt(id, smpp.StateDelivered)
	r.Await(id, "delivered", "notified")
	r.Stop()
	r.Configure(rig.Setup{Rest: elasticsearch + "[retention]\nhistory = \"1ms\"\nfinal_state = \"1ms\"\npurge_every = \"10ms\""})
	r.Start()
	time.Sleep(200 * time.Millisecond) // purges that must leave it; a slow machine only has fewer of them

	up.Store(true)
	rig.Contains(t, rig.Receive(t, "the document", bulks), id, `"state":"delivered"`)
	r.AwaitMetric("smsgw_purged_total", 1)
}
