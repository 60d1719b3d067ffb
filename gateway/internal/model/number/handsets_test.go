package number

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
)

// handsets returns those of a gateway with the accounts and the carriers "fr" and "nl".
func handsets(t testing.TB, top, rest string) *Handsets {
	t.Helper()
	source := "data_dir = 'data'\n" + top + "\n"
	for _, name := range []string{"fr", "nl"} {
		source += fmt.Sprintf("[[account]]\nname = %[1]q\npassword = 'secret'\n[[carrier]]\nname = %[1]q\naddress = 'localhost:1'\nsystem_id = 'gw'\n", name)
	}
	c, err := config.Parse("smsgw.toml", []byte(source+rest))
	if err != nil {
		t.Fatal(err)
	}
	return NewHandsets(c)
}

func route(carrier, strip, add string, more ...string) string {
	if strip != "" {
		more = append(more, fmt.Sprintf("strip_prefix = %q", strip))
	}
	return fmt.Sprintf("[[route]]\ncarriers = [%q]\nadd_prefix = %q\n%s\n", carrier, add, strings.Join(more, "\n"))
}

func TestEitherFormLeadsToTheOtherAndToNoOtherHandset(t *testing.T) {
	for name, c := range map[string]struct{ top, rest, code, trunk, start string }{
		"a country":              {top: "country = 'GB'", code: "44", trunk: "0", start: "77"},
		"a carrier's country":    {rest: "country = 'GB'", code: "44", trunk: "0", start: "77"},
		"a country with 8":       {top: "country = 'RU'", code: "7", trunk: "8", start: "92"},
		"a country's bare form":  {top: "country = 'US'", code: "1", start: "20"},
		"a route to national":    {rest: route("fr", "44", "0"), code: "44", trunk: "0", start: "77"},
		"a route from national":  {rest: route("fr", "0", "+44"), code: "44", trunk: "0", start: "77"},
		"a route that adds":      {rest: route("fr", "", "1"), code: "1", start: "64"},
		"a route that strips":    {rest: route("fr", "1", ""), code: "1", start: "64"},
		"routes of two lands":    {rest: route("fr", "44", "0", "prefixes = ['44']") + route("nl", "49", "0"), code: "44", trunk: "0", start: "77"},
		"a rule of the gateway":  {rest: "[[rewrite]]\nfrom = '0'\nto = '+44'", code: "44", trunk: "0", start: "77"},
		"a rule of some carrier": {rest: "rewrite = [{from = '+44', to = '0'}]", code: "44", trunk: "0", start: "77"},
	} {
		h := handsets(t, c.top, c.rest)
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			rest := c.start + fmt.Sprint(rapid.IntRange(1e7, 1e8-1).Draw(t, "rest"))
			full, short, other := c.code+rest, c.trunk+rest, "3361"+rest[3:]
			for _, given := range []string{full, short} {
				for _, forms := range [][]string{h.Forms(Party{Account: "fr"}, timeline.Address{Addr: given}), h.CertainForms("", given)} {
					if forms[0] != given || !slices.Contains(forms, full) || !slices.Contains(forms, short) || slices.Contains(forms, other) {
						t.Fatalf("%s has the forms %v", given, forms)
					}
				}
			}
			if forms := h.Forms(Party{Account: "fr"}, international(other)); slices.Contains(forms, full) || slices.Contains(forms, short) {
				t.Fatalf("%s has the forms %v", other, forms)
			}
		}))
	}
}

func TestSharedNationalFormIsWhatItsPartyMeans(t *testing.T) {
	const french, dutch, both = "33612345678", "31612345678", "0612345678"
	h := handsets(t, "", route("fr", "0", "33", "accounts = ['fr']")+route("nl", "0", "31", "accounts = ['nl']"))
	for party, want := range map[Party]string{{Account: "fr"}: french, {Carrier: "nl"}: dutch, {}: both} {
		if got, shared := h.Best(party, timeline.Address{Addr: both}); got != want || shared != (want == both) {
			t.Errorf("to %+v it is %s, and shared is %v", party, got, shared)
		}
	}
	for want, got := range map[string][]string{
		both + " " + french: h.Forms(Party{Account: "fr"}, timeline.Address{Addr: both}),
		french + " " + both: h.Forms(Party{Account: "fr"}, international(french)),
		both + " " + dutch:  h.CertainForms("nl", both),
		french:              h.CertainForms("", "+"+french),
		both:                h.CertainForms("", both),
	} {
		if strings.Join(got, " ") != want {
			t.Errorf("the forms are %v, want %s", got, want)
		}
	}
}

func TestHandsetAbroadIsNotTheNationalNumberWithItsDigits(t *testing.T) {
	const singapore, us = "6591234567", "16591234567"
	h := handsets(t, "country = 'US'", "")
	for other, forms := range map[string][]string{
		singapore: h.CertainForms("", "+"+us),
		us:        slices.Concat(h.CertainForms("", "+"+singapore), h.Forms(Party{Account: "fr"}, international(singapore))),
	} {
		if slices.Contains(forms, other) {
			t.Errorf("%s is among %v", other, forms)
		}
	}
}

func TestRewriteSaysNothingOfNumbersThatItsRouteDoesNotTake(t *testing.T) {
	h := handsets(t, "", route("fr", "44", "0", "prefixes = ['4477']"))
	for _, given := range []string{"447800900123", "07800900123", "shop"} {
		if forms := h.CertainForms("", given); len(forms) != 1 {
			t.Errorf("%s has the forms %v", given, forms)
		}
	}
}

func BenchmarkForms(b *testing.B) {
	for name, h := range map[string]*Handsets{"plain": handsets(b, "", ""), "country and route": handsets(b, "country = 'GB'", route("fr", "44", "0"))} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				h.Forms(Party{Account: "fr"}, international("447700900123"))
			}
		})
	}
}
