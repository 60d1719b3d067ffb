package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// blockedCarrier returns a gateway whose carrier has its window of one full, and
// a function that frees it and returns the texts of the next n parts.
func blockedCarrier(t *testing.T, account string) (*rig.Rig, func(n int) []string) {
	t.Helper()
	r := rig.Start(t, rig.Setup{Account: account, Carrier: "window = 1"})
	r.Bind().Submit(rig.SMS(handset, "plug"))
	plug := r.Carrier.Next()
	return r, func(n int) (texts []string) {
		plug.Accept("")
		for range n {
			texts = append(texts, r.Carrier.Take().Text())
		}
		return texts
	}
}

func withPriority(words string, priority byte) *smpp.SubmitSM {
	m := rig.SMS(handset, words)
	m.PriorityFlag = priority
	return m
}

func TestPriorityPassesACampaignThatHasSpilledToDisk(t *testing.T) {
	t.Parallel()
	r, release := blockedCarrier(t, "")
	app, other := r.Bind(), r.BindAs(smpp.Bind{SystemID: rig.Other})
	app.Flood(20_000, func(i int) *smpp.SubmitSM { return rig.SMS(handset, fmt.Sprint(i)) })
	app.Submit(withPriority("own 1", 1))
	other.Submit(withPriority("other 2", 2))
	app.Submit(withPriority("own 3", 3))
	rig.Equal(t, "the order at the carrier", release(6), []string{"own 3", "other 2", "own 1", "0", "1", "2"})
}

func TestPriorityIsLoweredToTheAccountsHighest(t *testing.T) {
	t.Parallel()
	r, release := blockedCarrier(t, "max_priority = 0")
	app := r.Bind()
	app.Submit(withPriority("first", 0))
	app.Submit(withPriority("second", 3))
	rig.Equal(t, "the order at the carrier", release(2), []string{"first", "second"})
}

func TestAccountsShareACarrierPartForPart(t *testing.T) {
	t.Parallel()
	r, release := blockedCarrier(t, "")
	r.Bind().Flood(50, func(int) *smpp.SubmitSM { return rig.SMS(handset, strings.Repeat("a", 400)) })
	r.BindAs(smpp.Bind{SystemID: rig.Other}).Flood(50, func(int) *smpp.SubmitSM { return rig.SMS(handset, "b") })
	lead := 0
	for i, words := range release(60) {
		if lead++; words == "b" {
			lead -= 2
		}
		if lead < -2 || lead > 2 {
			t.Fatalf("after %d parts, the account with long messages leads by %d", i+1, lead)
		}
	}
}

func TestBacklogOnDiskLeavesWholeAndInOrder(t *testing.T) {
	t.Parallel()
	const n = 20_000 // more than a lane holds in memory
	r := rig.New(t, rig.Setup{Carrier: "window = 500\nrebind_delay = \"10ms\""})
	r.Carrier.SetDown(true)
	r.Start()
	r.Bind().Flood(n, func(i int) *smpp.SubmitSM { return rig.SMS(handset, strconv.Itoa(i)) })
	r.Crash()
	r.Carrier.SetDown(false)
	for i := range n {
		rig.Equal(t, "the next message", r.Carrier.Take().Text(), strconv.Itoa(i))
	}
}

func TestPriorityDoesNotWaitForABusyCarriersTurn(t *testing.T) {
	t.Parallel()
	r, a, b := routed(t, rig.Setup{Carrier: "rate = 0.001\nburst = 2", Rest: "[[route]]\ncarriers = [{name = \"a\", weight = 100}, \"b\"]"})
	app := r.Bind()
	for _, c := range []*rig.Carrier{a, b, a} { // which uses up a's rate, and leaves it the next turn
		app.Submit(rig.SMS(handset, "hello"))
		c.Take()
	}
	// The answer leaves with the same frame as a dispatch that is not held back.
	rig.Equal(t, "the carrier", r.Get(app.Submit(withPriority("code", 1))).Carrier, "b")
}
