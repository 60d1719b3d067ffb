package twilio

import (
	"net/url"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/smsgw/smsgw/correlate/timeline"
)

func TestSignatureIsThatOfTheSDK(t *testing.T) {
	const token, address, signature = "example0token", "https://gw.example.com/hooks/status?m=42", "NvDhGWktEQbY7YaOlZ0yHdemBZk="
	form := url.Values{
		"AccountSid": {"AC00000000000000000000000000000007"}, "ErrorCode": {"30003"}, "To": {"+447700900456"},
		"MessageSid": {"SM00000000000000000000000000000009"}, "MessageStatus": {"undelivered"},
	}
	for address, want := range map[string]bool{
		address: true, address + "#rc=5": true, "https://me:pw@gw.example.com/hooks/status?m=42": true, "https://gw.example.com:8443/hooks/status?m=42": true,
		address + "3": false, "http://gw.example.com/hooks/status?m=42": false, "%": false,
	} {
		if Verify(token, address, form, signature) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
	if !Verify(token, "https://[::1]/a", nil, Sign(token, "https://[::1]:443/a", nil)) {
		t.Error("a signature over the usual port was refused")
	}
	if Sign(token, address, url.Values{"A": {"2", "1", "2"}}) != Sign(token, address+"A1A2", nil) {
		t.Error("a repeated field must give its distinct values, sorted")
	}
	if !Verify(token, address, url.Values{"A": {"1"}}, "UZcu3yuvmBOfg/k5RK1UYOhS0/UvGZlWFbcEb5yJntw=") {
		t.Error("a signature with SHA-256 was refused")
	}
	form.Set("Extra", "")
	if Verify(token, address, form, signature) {
		t.Error("a field that was added is not noticed")
	}
}

func TestOutcomeSurvivesTwilioWords(t *testing.T) {
	for _, want := range []timeline.State{timeline.Sent, timeline.Delivered, timeline.Undeliverable, timeline.Expired, timeline.Rejected} {
		status, code := StatusOf(want)
		if got, known := status.State(code); got != want || !known {
			t.Errorf("%v became %s %d, and then %v", want, status, code, got)
		}
	}
	if _, known := Status("receiving").State(0); known {
		t.Error("an inbound status says nothing of an outbound message")
	}
}

func TestBadCreateGetsTwiliosCode(t *testing.T) {
	const good = "To=%2B447700900123&From=Shop&Body=Hi"
	for query, want := range map[string]Code{
		good + "&Unheard=1&ShortenUrls=false": 0,
		"From=Shop&Body=Hi":                   21604,
		"To=1&Body=Hi":                        21603,
		"To=1&From=Shop":                      21602,
		"To=1&From=Shop&Body=%ff":             20001,
		"To=1&MessagingServiceSid=MG1&Body=a": 21705,
		"To=whatsapp:1&From=Shop&Body=Hi":     21211,
		"To=%2B1234&From=Shop&Body=Hi":        21211,
		"To=1&From=1&Body=Hi":                 21266,
		"To=1&From=Shop&MediaUrl=http://a/b":  21620,

		"To=1&From=Shop&Body=" + strings.Repeat("é", 1600): 0,
		"To=1&From=Shop&Body=" + strings.Repeat("a", 1601): 21617,

		good + "&To=2":                           21211,
		good + "&ContentSid=HX1":                 20001,
		good + "&StatusCallback=ftp://a":         21609,
		good + "&ValidityPeriod=36001":           21624,
		good + "&ScheduleType=fixed":             35111,
		good + "&ScheduleType=fixed&SendAt=soon": 35114,
		good + "&SendAt=2027-01-15T08:00:00Z":    20001,
	} {
		form, err := url.ParseQuery(query)
		if err != nil {
			t.Fatal(err)
		}
		if _, refusal := ReadCreate(form); (refusal == nil) != (want == 0) || (refusal != nil && refusal.Code != want) {
			t.Errorf("%.80s: got %v, want %d", query, refusal, want)
		}
	}
}

func TestTimesOfEachSDKAreRead(t *testing.T) {
	want := time.Date(2027, 1, 15, 8, 0, 0, 0, time.UTC)
	for _, s := range []string{"2027-01-15T08:00:00Z", "2027-01-15T08:00:00.000Z", "2027-01-15T09:00:00+0100", "2027-01-15T08:00:00", "2027-01-15T09:00+01:00"} {
		if got, ok := ParseTime(s); !ok || !got.Equal(want) {
			t.Errorf("%s is read as %v", s, got)
		}
	}
}

func FuzzReadCreate(f *testing.F) {
	f.Add("To=%2B447700900123&From=Shop&Body=Hi&ValidityPeriod=5&ScheduleType=fixed&SendAt=2027-01-15T08:00:00Z&StatusCallback=http://a/b")
	f.Fuzz(func(t *testing.T, query string) {
		form, _ := url.ParseQuery(query) // what it could read is enough
		c, refusal := ReadCreate(form)
		if refusal != nil && refusal.Status != 400 {
			t.Fatalf("a bad form got %+v", refusal)
		}
		if refusal == nil && (c.To == "" || c.Body == "" || !utf8.ValidString(c.Body) || c.Validity < 0) {
			t.Fatalf("%+v was let through", c)
		}
		if !Verify("token", c.StatusCallback, form, Sign("token", c.StatusCallback, form)) {
			t.Fatal("our own signature was refused")
		}
	})
}
