package number

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
)

func TestNumbersThatShareACodeOrHaveNoneAreToldApart(t *testing.T) {
	for digits, want := range map[string]string{
		"447700900123": "GB", "447797712345": "JE", "15555550100": "US", "14165550100": "CA", "18765550100": "JM",
		"79123456789": "RU", "77710009998": "KZ", "4915123456789": "DE", "254712123456": "KE", "6834002": "NU",
		"": "", "44123": "", "07700900123": "", "88213456789": "", "MyCompany": "", "1ABCDEFGH": "",
	} {
		if got := Of(digits); got != want {
			t.Errorf("Of(%q) = %q, want %q", digits, got, want)
		}
	}
}

func TestCountryFollowsTheFormThatHasTheCallingCode(t *testing.T) {
	for _, c := range []struct {
		ton                  byte
		digits, sentAs, want string
	}{
		{ton: smpp.TONNational, digits: "2125550100", sentAs: "12125550100", want: "US"},
		{ton: smpp.TONInternational, digits: "6465550100", sentAs: "16465550100", want: "US"},
		{ton: smpp.TONInternational, digits: "16465550100", sentAs: "6465550100", want: "US"},
		{ton: smpp.TONInternational, digits: "447700900123", sentAs: "07700900123", want: "GB"},
		{ton: smpp.TONInternational, digits: "447700900123", sentAs: "9901447700900123", want: "GB"},
		{digits: "07700900123", sentAs: "+447700900123", want: "GB"},
		{ton: smpp.TONNational, digits: "447700900123", want: "GB"},
		{ton: smpp.TONNational, digits: "2025550123"},
		{digits: "2125550100"},
		{digits: "22123456"},
	} {
		if got := Country(timeline.Address{TON: c.ton, Addr: c.digits}, c.sentAs); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func BenchmarkCountry(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Country(international("447700900123"), "")
	}
}
