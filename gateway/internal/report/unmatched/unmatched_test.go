package unmatched

import (
	"testing"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
)

func TestCauseIsJudgedByTodaysSettingsAndByWhatCameBefore(t *testing.T) {
	sent := &timeline.Message{AcceptedAt: 100, Attempts: []timeline.Attempt{{Carrier: "a", Parts: []timeline.Part{{Step: timeline.Taken, CarrierID: "abc123"}}}}}
	for want, c := range map[string]struct {
		carrier string
		pin     correlate.Form
		came    timeline.Time
	}{
		"id_form":    {"a", correlate.Same, 200},
		"cured":      {"a", correlate.HexToDecimal, 200},
		"never_ours": {"a", correlate.HexToDecimal, 50}, // the id was used again later
		"other":      {"renamed", correlate.Same, 200},
	} {
		h := History{
			Config:    &config.Config{Carriers: []config.Carrier{{Name: c.carrier, Receipts: config.Receipts{Dialect: correlate.Dialect{IDs: c.pin}}}}},
			WithID:    func(string) []*timeline.Message { return []*timeline.Message{sent} },
			ToHandset: func(string) []*timeline.Message { return nil },
		}
		stray := &timeline.Message{AcceptedAt: c.came, Origin: &timeline.Event{Carrier: "a", TextID: "11256099"}}
		if got := h.Diagnose(stray, string(correlate.UnknownID)); got.Cause != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
