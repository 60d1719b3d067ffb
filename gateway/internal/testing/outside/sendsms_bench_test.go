//go:build integration

package outside

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const (
	benchSends   = 100_000
	benchClients = 128
)

// benchKannel is Kannel at its fastest: no receipts, and wide windows.
const benchKannel = `group = sendsms-user
username = app
password = secret

group = smsc
smsc = smpp
smsc-id = a
host = 127.0.0.1
port = %s
transceiver-mode = true
smsc-username = gw
smsc-password = secret
system-type = ""
max-pending-submits = 1000
`

// Run this with -benchtime 1x on a quiet machine. Each figure is from the first request to the
// last message at the carrier, and smsgw syncs each to the disk before it answers.
func BenchmarkHTTPSendsBesideKannel(b *testing.B) {
	for _, c := range []struct {
		name       string
		recipients int
		store      bool
	}{{"one-recipient", 1, false}, {"one-recipient-kannel-stores", 1, true}, {"ten-recipients", 10, false}} {
		b.Run(c.name, func(b *testing.B) {
			sendsms, post := requests(c.recipients)
			carrier := rig.NewCarrier(b)
			kannel := boxes{core: "smsbox-max-pending = 1000\n", quiet: true}
			if c.store { // which it does not sync
				kannel.core += "store-type = file\nstore-location = " + filepath.Join(b.TempDir(), "store") + "\n"
			}
			web, err := url.Parse(kannel.start(b, fmt.Sprintf(benchKannel, portOf(carrier.Address))))
			rig.Must(b, err)
			theirs := sendRate(b, web.Host, carrier, sendsms, c.recipients)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(theirs, "kannel/s")
			for _, way := range [][2]string{{"sendsms", sendsms}, {"json", post}} {
				r := rig.Start(b, rig.Setup{Carrier: "window = 1000"})
				rate := sendRate(b, r.HTTP, r.Carrier, way[1], c.recipients)
				r.Stop()
				if b.ReportMetric(rate, way[0]+"/s"); rate < 2*theirs { // a failure hides the metrics
					b.Errorf("%s sends %.0f a second, which is not twice Kannel's %.0f", way[0], rate, theirs)
				} else {
					b.Logf("%s sends %.0f a second, and Kannel %.0f", way[0], rate, theirs)
				}
			}
		})
	}
}

// requests returns the format of each kind of request, which takes a number below 1,000.
func requests(recipients int) (sendsms, post string) {
	var to []string
	for i := range recipients {
		to = append(to, fmt.Sprint("44770", i, "900%03[1]d"))
	}
	body := `{"from":"15555550100","to":["` + strings.Join(to, `","`) + `"],"text":"Your code is 481516."}`
	return "GET /cgi-bin/sendsms?username=app&password=secret&from=15555550100&to=" + strings.Join(to, "+") + "&text=Your+code+is+481516. HTTP/1.1\r\nHost: gateway\r\n\r\n",
		fmt.Sprintf("POST /v1/messages HTTP/1.1\r\nHost: gateway\r\nAuthorization: Basic YXBwOnNlY3JldA==\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(strings.ReplaceAll(body, "%03[1]d", "000")), body)
}

// sendRate writes requests by hand, to leave the machine to the gateway.
func sendRate(b *testing.B, address string, carrier *rig.Carrier, request string, recipients int) float64 {
	total, all := int64(benchSends*b.N), make(chan struct{})
	var begun, arrived atomic.Int64
	carrier.Handle(func(s *rig.Submit) {
		if s.Accept(""); arrived.Add(1) == total {
			close(all)
		}
	})
	var clients errgroup.Group
	began := time.Now()
	for range benchClients {
		clients.Go(func() error {
			conn, err := net.Dial("tcp", address)
			if err != nil {
				return err
			}
			defer func() { _ = conn.Close() }()
			in := bufio.NewReader(conn)
			for n := begun.Add(1); n*int64(recipients) <= total && err == nil; n = begun.Add(1) {
				_ = conn.SetDeadline(time.Now().Add(rig.Patience))
				if _, err = fmt.Fprintf(conn, request, n%1000); err == nil {
					err = readAccepted(in)
				}
			}
			return err
		})
	}
	rig.Must(b, clients.Wait())
	rig.Receive(b, "every message at the carrier", all)
	return float64(total) / time.Since(began).Seconds()
}

func readAccepted(in *bufio.Reader) error {
	response, err := http.ReadResponse(in, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusAccepted {
		return fmt.Errorf("the answer is %s", response.Status)
	}
	return err
}
