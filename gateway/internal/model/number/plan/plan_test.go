package plan

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
	"pgregory.net/rapid"
)

func digitsOf(n *phonenumbers.PhoneNumber, style phonenumbers.PhoneNumberFormat) string {
	return phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(n, style))
}

func TestEveryCountrysMobileNumberIsReadAsTheLibraryDoes(t *testing.T) {
	for country := range callingCodes {
		example := phonenumbers.GetExampleNumberForType(country, phonenumbers.MOBILE)
		if example == nil {
			continue
		}
		want := digitsOf(example, phonenumbers.E164)
		p, national := Of(want)
		if got, owner := p.CountryOf(national), phonenumbers.GetRegionCodeForNumber(example); got != owner || p != For(country) {
			t.Errorf("%s is in %s, want %s", want, got, owner)
		}
		if len(national) < minNational {
			continue // on a few islands it cannot be told from a short code
		}
		forms := []string{want}
		if country != "AR" { // the library cannot read back what it writes for this one
			forms = append(forms, digitsOf(example, phonenumbers.NATIONAL))
		}
		for _, typed := range forms {
			if got, _ := p.International(typed); got != want {
				t.Errorf("in %s, %s is read as %q, want %s", country, typed, got, want)
			}
		}
	}
}

func TestSharedCodesAreDividedAsTheLibraryDoes(t *testing.T) {
	var starts []string
	for _, p := range plans {
		if p != nil {
			for _, r := range p.ranges {
				starts = append(starts, p.Code+r.start)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom(starts).Draw(t, "start")
		near := start[:len(start)-rapid.IntRange(0, 1).Draw(t, "cut")] + strconv.Itoa(rapid.IntRange(1e10, 1e11-1).Draw(t, "rest"))[1:]
		for length := 8; length <= min(len(near), 12); length++ {
			parsed, err := phonenumbers.Parse("+"+near[:length], "")
			if err != nil || !phonenumbers.IsValidNumber(parsed) || phonenumbers.GetNumberType(parsed) == phonenumbers.UAN {
				continue
			}
			p, national := Of(digitsOf(parsed, phonenumbers.E164))
			if got, want := p.CountryOf(national), phonenumbers.GetRegionCodeForNumber(parsed); got != want {
				t.Fatalf("%s is in %s, want %s", near[:length], got, want)
			}
		}
	})
}

func TestDigitsAreReadAsTheirCountryMeansThem(t *testing.T) {
	for _, c := range []struct{ country, typed, want string }{
		{"GB", "07700900123", "447700900123"}, // a range for fiction, which no handset has
		{"GB", "7700900123", "447700900123"},
		{"GB", "02079460000", "442079460000"},
		{"GB", "6591234567", "6591234567"},
		{"GB", "12025550123", "12025550123"},
		{"GB", "88222", ""},
		{"GB", "0770090012345", ""},
		{"US", "2025550123", "12025550123"},
		{"US", "6465550100", "16465550100"}, // also as long as a mobile number of New Zealand
		{"US", "011447700900123", "447700900123"},
		{"CA", "8765550100", "18765550100"},
		{"DE", "447700900123", "447700900123"},
		{"DE", "33612345678", "33612345678"},
		{"DE", "030123456", "4930123456"},
		{"DE", "222333", ""},
		{"IT", "0612345678", "390612345678"},
		{"IT", "3931234567", "393931234567"},
		{"IN", "9198765432", "919198765432"},
		{"IN", "9612345678", "919612345678"},
		{"RU", "89123456789", "79123456789"},
		{"RU", "810447700900123", "447700900123"},
		{"BY", "80291234567", "375291234567"},
		{"BR", "02111912345678", "5511912345678"},
		{"AR", "0111523456789", "5491123456789"},
		{"NO", "22123456", "4722123456"},
		{"NO", "2233", ""},
	} {
		if got, ok := For(c.country).International(c.typed); got != c.want || ok != (c.want != "") {
			t.Errorf("in %s, %s is read as %q, want %q", c.country, c.typed, got, c.want)
		}
	}
}

func TestWorldwideServicesHaveAPlanButNoCountry(t *testing.T) {
	for _, digits := range []string{"870773111632", "881612345678", "8821612345678", "80012345678"} {
		if p, national := Of(digits); p == nil || p.CountryOf(national) != "" || !IsPossible(digits) {
			t.Errorf("%s has the plan %+v", digits, p)
		}
	}
}

func FuzzInternational(f *testing.F) {
	f.Add(uint16(54), "0111523456789")
	f.Add(uint16(44), "")
	f.Fuzz(func(t *testing.T, code uint16, digits string) {
		p := plans[code%1000]
		if p == nil || strings.Trim(digits, everyDigit) != "" {
			return
		}
		if international, ok := p.International(digits); ok {
			if q, national := Of(international); q == nil || !q.lengths.has(national) {
				t.Errorf("%s is read as %s, which has no possible length", digits, international)
			}
		}
	})
}

func TestNationalFormsAreListed(t *testing.T) {
	var got []string
	For("GB").Forms("447700900123", func(form string) { got = append(got, form) })
	if want := []string{"07700900123", "4407700900123", "7700900123"}; !slices.Equal(got, want) {
		t.Errorf("the forms are %v, want %v", got, want)
	}
}

func BenchmarkCountry(b *testing.B) {
	b.Run("table", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			p, national := Of("14165550100")
			p.CountryOf(national)
		}
	})
	b.Run("library", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			parsed, err := phonenumbers.Parse("+14165550100", "")
			if err != nil {
				b.Fatal(err)
			}
			phonenumbers.GetRegionCodeForNumber(parsed)
		}
	})
}

func BenchmarkInternational(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		For("GB").International("07700900123")
	}
}
