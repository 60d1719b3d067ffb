package keys

import (
	"bytes"
	"cmp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

const (
	maxName = 64
	maxLife = 100 * 365 * 24 * time.Hour
)

// KeyRequest asks for a key. All of it is optional.
type KeyRequest struct {
	Name      string `json:"name,omitempty" doc:"What the key is for, in up to 64 characters."`
	Scope     string `json:"scope,omitempty" enum:"full,send,read" doc:"The default, full, is all that its owner may do."`
	ExpiresAt string `json:"expires_at,omitempty" doc:"When it stops working: a time with its zone, or a date, which means the start of that day in UTC."`
	ExpiresIn string `json:"expires_in,omitempty" doc:"The same as a duration, such as 90d. Without either it works until it is revoked."`
}

// readRequest returns the key that a body asks for. Unless latest is zero, the key must expire by then, and by default does.
func readRequest(body []byte, now, latest time.Time) (apikey.Key, error) {
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}")
	}
	r, refused := request.Parse[KeyRequest](body)
	if refused != nil {
		return apikey.Key{}, problem.FromRefusal(refused)
	}
	k := apikey.Key{Name: strings.TrimSpace(r.Name), CreatedAt: now.UTC()}
	if utf8.RuneCountInString(k.Name) > maxName || strings.ContainsFunc(k.Name, unicode.IsControl) {
		return k, problem.Invalid("body.name", "use one line of up to 64 characters")
	}
	k.Scope = cmp.Or(apikey.Scope(strings.ToLower(strings.TrimSpace(r.Scope))), apikey.Full)
	if k.Scope != apikey.Full && k.Scope != apikey.Send && k.Scope != apikey.Read {
		return k, problem.Invalid("body.scope", "use full, send or read")
	}
	expiry, location, err := r.expiry(now)
	switch {
	case err != nil:
		return k, err
	case location == "":
		expiry = latest
	case !expiry.After(now) || expiry.Sub(now) > maxLife:
		return k, problem.Invalid(location, "it must be in the future, and within 100 years")
	case !latest.IsZero() && expiry.After(latest):
		return k, problem.Invalid(location, "a key cannot outlast the key that makes it, which expires at "+latest.Format(time.RFC3339))
	}
	k.ExpiresAt = expiry.UTC()
	return k, nil
}

// expiry also returns where in the request it was given, or "" if it was not.
func (r *KeyRequest) expiry(now time.Time) (expiry time.Time, location string, err error) {
	at := strings.TrimSpace(r.ExpiresAt)
	in := strings.TrimSpace(r.ExpiresIn)
	switch {
	case at != "" && in != "":
		return expiry, "", problem.Invalid("body.expires_in", "give either expires_at or expires_in")
	case in != "":
		var life config.Duration
		if err := life.UnmarshalText([]byte(in)); err != nil {
			return expiry, "", problem.Invalid("body.expires_in", `give a duration with its unit, such as "12h" or "90d"`)
		}
		return now.Add(life.Duration), "body.expires_in", nil
	case at != "":
		layout := time.RFC3339
		if len(at) == len(time.DateOnly) {
			layout = time.DateOnly
		}
		if expiry, err = time.Parse(layout, at); err != nil {
			return expiry, "", problem.Invalid("body.expires_at", `give a time with its zone, such as "2027-06-01T00:00:00Z", or a date`)
		}
		return expiry, "body.expires_at", nil
	}
	return expiry, "", nil
}
