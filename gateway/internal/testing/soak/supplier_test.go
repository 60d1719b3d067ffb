//go:build integration

package soak

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/tool/httpsim"
)

// suppliedPrefix begins the numbers that are routed to the supplier.
const suppliedPrefix = "4472"

// startSupplier plays a carrier over HTTP that delivers everything. It returns the tables that route its numbers to it, and all others to the rig's carrier.
func startSupplier(t *testing.T, l *ledger) (tables string) {
	const user = "AC00000000000000000000000000000007"
	supplier, err := httpsim.New(httpsim.Options{
		Kind: httpsim.Twilio, User: user, Password: rig.Password, Latency: 50 * time.Millisecond, Delay: usualDelay,
		Decide: func(m *httpsim.Message) httpsim.Fate {
			l.saw(part(m.To, 1), "sent")
			return httpsim.Fate{}
		},
	})
	rig.Must(t, err)
	t.Cleanup(supplier.Close)
	server := httptest.NewServer(supplier)
	t.Cleanup(server.Close)
	return fmt.Sprintf(`[[carrier]]
		name = "supplier"
		kind = "twilio"
		url = %q
		user = %q
		password = %q
		window = 100
		price_list = "all"
		[[route]]
		prefixes = [%q]
		carriers = ["supplier"]
		[[route]]
		carriers = ["a"]
		`, server.URL, user, rig.Password, suppliedPrefix)
}
