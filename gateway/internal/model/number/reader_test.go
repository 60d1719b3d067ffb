package number

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/smpp"
)

const (
	unknown  = smpp.TONUnknown
	abroad   = smpp.TONInternational
	national = smpp.TONNational
	network  = 3
	named    = smpp.TONAlphanumeric
)

func TestSenderKeepsItsTypeUnlessItsDigitsOrItsCountrySayMore(t *testing.T) {
	for _, c := range []struct {
		country      string
		ton, wantTON byte
		given, want  string
	}{
		{given: "447700900123", want: "447700900123", wantTON: abroad},
		{given: "2025550123", want: "2025550123", wantTON: unknown},
		{given: "9876543210", want: "9876543210", wantTON: unknown},
		{given: "07700 900123", want: "07700900123", wantTON: unknown},
		{given: "447700900123", ton: national, want: "447700900123", wantTON: national},
		{given: "2025550123", ton: abroad, want: "2025550123", wantTON: abroad},
		{given: "+49 30 123456", ton: national, want: "4930123456", wantTON: abroad},
		{given: "(+49) 30 123456", want: "4930123456", wantTON: abroad},
		{given: "004930123456", ton: national, want: "4930123456", wantTON: abroad},
		{given: "+683 4002", want: "6834002", wantTON: abroad},
		{given: "00123", want: "00123", wantTON: unknown},

		{given: "24-7", want: "24-7", wantTON: named},
		{given: "24/7", ton: abroad, want: "24/7", wantTON: named},
		{given: "1.2.3", want: "1.2.3", wantTON: named},
		{given: "00-7", want: "00-7", wantTON: named},
		{given: "118 118", country: "GB", want: "118 118", wantTON: named},
		{given: "Shop", country: "GB", want: "Shop", wantTON: named},
		{given: "07700900123", country: "GB", ton: named, want: "07700900123", wantTON: named},

		{given: "07700 900123", country: "GB", want: "447700900123", wantTON: abroad},
		{given: "7700900123", country: "GB", ton: national, want: "447700900123", wantTON: abroad},
		{given: "447700900123", country: "GB", ton: national, want: "447700900123", wantTON: abroad},
		{given: "07700900123", country: "GB", ton: abroad, want: "447700900123", wantTON: abroad},
		{given: "+44 07700 900123", country: "GB", want: "447700900123", wantTON: abroad},
		{given: "33612345678", country: "GB", want: "33612345678", wantTON: abroad},
		{given: "33612345678", country: "GB", ton: national, want: "33612345678", wantTON: national},
		{given: "7700900123", country: "GB", ton: network, want: "7700900123", wantTON: network},
		{given: "88222", country: "GB", ton: national, want: "88222", wantTON: national},
		{given: "(659) 123-4567", country: "US", want: "16591234567", wantTON: abroad},
		{given: "+6591234567", country: "US", want: "6591234567", wantTON: abroad},
		{given: "6591234567", country: "US", ton: abroad, want: "6591234567", wantTON: abroad},
		{given: "0011 44 7700 900123", country: "AU", want: "447700900123", wantTON: abroad},
		{given: "+39 06 1234 5678", country: "IT", want: "390612345678", wantTON: abroad},
		{given: "22 12 34 56", country: "NO", want: "4722123456", wantTON: abroad},
	} {
		got := Reader{Home: plan.For(c.country)}.Sender(timeline.Address{TON: c.ton, Addr: c.given})
		if got.Addr != c.want || got.TON != c.wantTON || got.String() != c.want {
			t.Errorf("%+v gives %+v, shown as %s", c, got, got)
		}
	}
}

func TestRecipientWithMarksIsANumber(t *testing.T) {
	if got := (Reader{}).Recipient(timeline.Address{Addr: "88-222"}); got != (timeline.Address{Addr: "88222"}) {
		t.Errorf("it is read as %#v", got)
	}
}

func TestRoutesRewriteChangesTheTypeOnlyWithTheCallingCode(t *testing.T) {
	for _, c := range []struct {
		ton, want   byte
		given, with string
	}{
		{given: "447700900123", ton: abroad, with: "07700900123", want: unknown},
		{given: "16465550100", ton: abroad, with: "6465550100", want: unknown},
		{given: "447700900123", ton: abroad, with: "9901447700900123", want: abroad},
		{given: "07700900123", with: "447700900123", want: abroad},
		{given: "2125550100", with: "12125550100", want: abroad},
		{given: "2125550100", ton: national, with: "12125550100", want: abroad},
		{given: "07700900123", ton: national, with: "7700900123", want: national},
		{given: "2125550100", ton: national, with: "992125550100999", want: national},
	} {
		if got := Rewritten(timeline.Address{TON: c.ton, Addr: c.given}, c.with); got.TON != c.want || got.Addr != c.with {
			t.Errorf("%+v gives %#v", c, got)
		}
	}
}

// What the gateway writes for itself, in a follow-up or a reply, must not become another number in the account's country.
func FuzzInternationalNumberIsReadBack(f *testing.F) {
	f.Add("US", byte(0), "+6591234567")
	f.Add("GB", byte(2), "07700 900123")
	f.Add("GB", byte(1), "24-7")
	f.Fuzz(func(t *testing.T, country string, ton byte, typed string) {
		reader := Reader{Home: plan.For(country)}
		read := reader.Sender(timeline.Address{TON: ton, Addr: typed})
		if read.TON != abroad || !isDigits(read.Addr) || !plan.IsMobile(read.Addr) || plan.WithoutTrunk(read.Addr) != read.Addr {
			return
		}
		if again := (Reader{Home: plan.For("US")}).Sender(timeline.Address{Addr: Typed(read)}); again != international(read.Addr) {
			t.Errorf("%q is read as %#v, and that as %#v", typed, read, again)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, c := range map[string]struct{ country, typed string }{
		"international": {typed: "447700900123"},
		"national":      {country: "GB", typed: "07700900123"},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Reader{Home: plan.For(c.country)}.Recipient(timeline.Address{Addr: c.typed})
			}
		})
	}
}
