package keys

import (
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
)

var now = time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)

func TestRequestIsReadAsPeopleWriteIt(t *testing.T) {
	for body, want := range map[string]apikey.Key{
		"":                                   {Scope: apikey.Full},
		"\ufeff{}\r\n":                       {Scope: apikey.Full},
		`{"name": " CI ", "scope": " Send"}`: {Name: "CI", Scope: apikey.Send},
		`{"expires_at": null}`:               {Scope: apikey.Full},
		`{"expires_in": "1d12h"}`:            {Scope: apikey.Full, ExpiresAt: now.Add(36 * time.Hour)},
		`{"expires_at": "2027-01-06"}`:       {Scope: apikey.Full, ExpiresAt: now.Add(15 * time.Hour)},
		`{"expires_at": "2027-01-05T12:00:00+02:00"}`: {Scope: apikey.Full, ExpiresAt: now.Add(time.Hour)},
	} {
		if k, err := readRequest([]byte(body), now, time.Time{}); err != nil || k.Name != want.Name || k.Scope != want.Scope || !k.ExpiresAt.Equal(want.ExpiresAt) {
			t.Errorf("%s gives %+v, %v", body, k, err)
		}
	}
}

func TestBadRequestNamesItsField(t *testing.T) {
	for body, field := range map[string]string{
		`{"scope": "write"}`: "scope", `{"scope": ["send"]}`: "scope", `{"scopes": "send"}`: "scopes",
		`{"name": "a\nb"}`: "name", `{"name": "` + strings.Repeat("é", 65) + `"}`: "name",
		`{"expires_in": "90"}`: "expires_in", `{"expires_in": "0s"}`: "expires_in", `{"expires_in": "1d", "expires_at": "2028-01-01"}`: "expires_in",
		`{"expires_at": "2027-01-05"}`: "expires_at", `{"expires_at": "0001-01-01"}`: "expires_at", `{"expires_at": "2028-01-01T00:00:00"}`: "expires_at",
		`{"expires_at": "9999-12-31T23:00:00-05:00"}`: "expires_at",
	} {
		if _, err := readRequest([]byte(body), now, time.Time{}); err == nil || !strings.HasPrefix(err.Error(), "body."+field+": ") {
			t.Errorf("%s gives %v", body, err)
		}
	}
}

func FuzzKeyNeverOutlastsTheKeyThatMakesIt(f *testing.F) {
	for _, body := range []string{"", `{"expires_in": "30m"}`, `{"expires_in": "2h"}`, `{"expires_at": "2030-01-01"}`, `{"expires_at": "0001-01-01T00:00:00Z"}`} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		latest := now.Add(time.Hour)
		if k, err := readRequest(body, now, latest); err == nil && !k.Expired(latest) {
			t.Errorf("%s gives a key that expires at %v", body, k.ExpiresAt)
		}
	})
}
