package e2e

import (
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// BenchmarkProtection compares the gateway's CPU for a round trip without any protection and with all of it. Each
// message goes to a new handset, which is the most work. Run it with -benchtime 1x -count 3 on a quiet machine.
func BenchmarkProtection(b *testing.B) {
	const everything = `countries = ["GB", "GG", "IM", "JE"]
deny_prefixes = ["4470"]
recipient_limit = 5
repeat_period = "1m"
pumping = "block"
pumping_learning = "1ms"`
	scattered := func(i int) *smpp.SubmitSM {
		return rig.SMS(fmt.Sprint(447100000000+uint64(i)*0x9e3779b97f4a7c15>>20%800_000_000), "Your code is 481516.")
	}
	for _, c := range [...]struct{ name, keys string }{{"off", ""}, {"on", everything}} {
		b.Run(c.name, func(b *testing.B) {
			roundTripsOf(b, scattered, rig.Start(b, rig.Setup{Account: c.keys, Carrier: "window = 1000"}))
		})
	}
}
