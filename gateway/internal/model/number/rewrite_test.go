package number

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp"
)

func TestFirstRuleThatFitsRewritesANumber(t *testing.T) {
	rules := []config.Rewrite{{From: "0800", To: "0800"}, {From: "00", To: "+"}, {From: "0", To: "+44"}, {From: "+1", To: "1"}, {From: "9"}}
	for _, c := range []struct {
		ton         byte
		given, want string
	}{
		{given: "07700900123", want: "+447700900123"},
		{given: "(07700) 900-123", want: "+447700900123"},
		{given: "07700900123", ton: smpp.TONNational, want: "+447700900123"},
		{given: "0033 1 99 00 12 34", want: "+33199001234"},
		{given: "+1 555 555 0100", want: "15555550100"},
		{given: "15555550100", ton: smpp.TONInternational, want: "15555550100"},
		{given: "912345", want: "12345"},
		{given: "0800 1111"},
		{given: "15555550100", ton: smpp.TONNational},
		{given: "+44 (0)7700 900123"},
		{given: "9"},
		{given: "0Shop"},
		{given: "007", ton: smpp.TONAlphanumeric},
	} {
		given := timeline.Address{TON: c.ton, Addr: c.given}
		want := given
		if c.want != "" {
			want = timeline.Address{NPI: smpp.NPIISDN, Addr: c.want}
		}
		if got := Rewrite(rules, given); got != want {
			t.Errorf("%+v gives %+v, want %+v", given, got, want)
		}
	}
}

func TestKeptTypeIsInternationalOnlyIfTheNumberSaysSo(t *testing.T) {
	reader := Reader{KeepTON: true, Rewrites: []config.Rewrite{{From: "07", To: "+447"}}}
	for given, want := range map[timeline.Address]byte{
		{Addr: "447700900123"}:                             smpp.TONUnknown,
		{Addr: "+447700900123"}:                            smpp.TONInternational,
		{Addr: "00447700900123"}:                           smpp.TONInternational,
		{Addr: "07700900123"}:                              smpp.TONInternational,
		{Addr: "447700900123", TON: smpp.TONInternational}: smpp.TONInternational,
		{Addr: "447700900123", TON: smpp.TONNational}:      smpp.TONNational,
	} {
		if got := reader.Recipient(given); got.TON != want || got.Addr != "447700900123" {
			t.Errorf("%+v gives %+v, want the type %d", given, got, want)
		}
	}
	if got := reader.Sender(timeline.Address{Addr: "07700900123"}); got.Addr != "07700900123" {
		t.Errorf("the application's own number became %+v", got)
	}
}
