package number

import (
	"strconv"
	"testing"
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

func TestNoCallingCodeIsHiddenByAShorterOne(t *testing.T) {
	for code, want := range callingCodes {
		if got := Of(strconv.Itoa(code) + "99999999"); want != "" && got != want {
			t.Errorf("code %d gives %q, want %q", code, got, want)
		}
	}
}

func BenchmarkOf(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Of("447700900123")
	}
}
