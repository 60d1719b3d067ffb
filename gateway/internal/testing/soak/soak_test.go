//go:build integration

package soak

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index/elastic/elastictest"
)

var (
	duration = flag.Duration("duration", 20*time.Minute, "how long the traffic lasts")
	rate     = flag.Int("rate", 500, "messages a second")
)

const (
	history        = 2 * time.Minute
	receiptTimeout = 45 * time.Second
	// warmUp is how long the first unmatched receipt stays, and so how long the store must grow.
	warmUp = history + 2*time.Minute

	window             = 1000
	flapEvery, flapFor = time.Minute, 5 * time.Second
	outageFor          = 40 * time.Second // once in each quarter of the run
	sampleEvery        = 10 * time.Second
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestSoakNothingGrowsAndNothingIsLost(t *testing.T) {
	l, search := newLedger(), startSearch(t)
	webhook := httptest.NewServer(http.HandlerFunc(l.atWebhook))
	t.Cleanup(webhook.Close)
	prices := filepath.Join(t.TempDir(), "prices.csv")
	rig.Must(t, os.WriteFile(prices, []byte("Prefix,Price\n44,0.0345\n"), 0o600))
	r := rig.Start(t, rig.Setup{
		Public: true,
		// The handsets' numbers are consecutive, so the guard marks most messages. It would refuse them with "block".
		Account: fmt.Sprintf(`long_messages = "payload"
			prepaid = true
			price_list = "all"
			recipient_limit = 5
			recipient_period = "1m"
			repeat_period = "1m"
			pumping = "monitor"
			pumping_learning = "1m"
			webhook = %q
			webhook_events = ["status", "group"]
			webhook_secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZmdoaWprbG1ub3BxcnN0dXY="`, webhook.URL),
		Carrier: fmt.Sprintf("window = %d\nprice_list = \"all\"\nrebind_delay = \"50ms\"\njoin_timeout = %q\nreceipts.timeout = %[2]q", window, receiptTimeout),
		Rest: startSupplier(t, l) + fmt.Sprintf(`[[price_list]]
			name = "all"
			file = %[3]q
			[retention]
			history = %[1]q
			final_state = %[1]q
			purge_every = "5s"
			[elasticsearch]
			addresses = [%[2]q]`, history, search.front, prices),
	})
	_, err := r.Run("credit", "add", rig.App, "1000000")
	rig.Must(t, err)
	load := startTraffic(r, l)

	var samples []sample
	began, quarter := time.Now(), *duration/4
	for at := time.Duration(0); at < *duration; at = time.Since(began) {
		r.Carrier.SetDown(at%flapEvery > flapEvery-flapFor)
		search.down.Store(at%quarter > quarter/4 && at%quarter < quarter/4+min(outageFor, quarter/2))
		if at >= time.Duration(len(samples)+1)*sampleEvery {
			samples = append(samples, take(r, at))
		}
		time.Sleep(time.Second / 4)
	}
	r.Carrier.SetDown(false)
	search.down.Store(false)
	outbound := load.stop()
	t.Logf("\n%s", table(samples))

	l.settle(t, window*int(*duration/flapEvery+1))
	search.awaitOutbound(t, outbound)
	rig.Eventually(t, "every message to be final", func() bool { return ledgerOf(r).Open == 0 })
	verdict, err := r.Run("verify")
	t.Logf("smsgw verify:\n%s", verdict)
	rig.Must(t, err)
	r.Stop()

	if quarter < warmUp {
		t.Skipf("nothing was lost, but only a run of %v or more shows what grows", 4*warmUp)
	}
	expectLevel(t, samples)
}

// A searchServer is OpenSearch behind a front that can drop every request.
type searchServer struct {
	direct, front string
	down          atomic.Bool
}

func startSearch(t *testing.T) *searchServer {
	s := &searchServer{direct: elastictest.Start(t)}
	target, err := url.Parse(s.direct)
	rig.Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.down.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	s.front = front.URL
	return s
}

// awaitOutbound requires a finished document for each message, although the gateway has long purged most of them.
func (s *searchServer) awaitOutbound(t *testing.T, want int) {
	var found struct{ Count int }
	defer func() { t.Logf("OpenSearch has %d of %d outbound messages", found.Count, want) }()
	rig.Eventually(t, "the index to catch up", func() bool {
		time.Sleep(time.Second)
		request, err := http.NewRequest(http.MethodGet, s.direct+"/smsgw-*/_count?q=direction:outbound+AND+owner:none", nil)
		rig.Must(t, err)
		rig.Must(t, call(request, &found))
		return found.Count == want
	})
}
