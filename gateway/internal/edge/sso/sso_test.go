package sso

import (
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/smsgw/smsgw/gateway/config"
)

// A real provider gives only good tokens, so this one is told what to give.
func TestOnlyATokenForThisAttemptAndThisClientSignsIn(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	var down atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/token":
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"access_token": "a", "token_type": "Bearer", "id_token": %q}`, r.FormValue("code"))
		default:
			discovery.ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	discovery.SetIssuer(server.URL)
	settings := &config.SSO{Issuer: server.URL, ClientID: "smsgw", RoleClaim: "groups", Admins: []string{"sms"}}

	var client Client
	down.Store(true)
	if _, _, err := client.Start(t.Context(), settings); err == nil {
		t.Error("a provider that is down was used")
	}
	down.Store(false)
	attempt, address, err := client.Start(t.Context(), settings)
	if err != nil {
		t.Fatal(err)
	}
	asked, err := url.Parse(address)
	if err != nil || asked.Query().Get("code_challenge_method") != "S256" || strings.Contains(address, string(attempt)) {
		t.Fatalf("the browser goes to %s: %v", address, err)
	}
	state, nonce, expiry := asked.Query().Get("state"), asked.Query().Get("nonce"), fmt.Sprint(time.Now().Add(time.Hour).Unix())
	good := fmt.Sprintf(`{"iss": %q, "aud": "smsgw", "exp": %s, "nonce": %q, "sub": "1", "email": "a@example.com", "groups": ["sms"]}`, server.URL, expiry, nonce)
	sign := func(claims string) string { return oidctest.SignIDToken(key, "k", oidc.RS256, claims) }
	finish := func(a Attempt, state, token string) error { // on another node
		_, err := new(Client).Finish(t.Context(), settings, a, url.Values{"state": {state}, "code": {token}})
		return err
	}
	if err := finish(attempt, state, sign(good)); err != nil {
		t.Errorf("a good token: %v", err)
	}
	for right, wrong := range map[string]string{server.URL: "https://example.com", `"smsgw"`: `"other"`, expiry: "1", nonce: "other", `"sms"`: `"staff"`} {
		if finish(attempt, state, sign(strings.Replace(good, right, wrong, 1))) == nil {
			t.Errorf("a token with %s for %s signs in", wrong, right)
		}
	}
	if token := sign(good); finish(attempt, state, token[:strings.LastIndexByte(token, '.')]+".AAAA") == nil {
		t.Error("a token with another signature signs in")
	}
	for other, state := range map[Attempt]string{"another": state, "": Attempt("").derive("state"), attempt: ""} {
		if err := finish(other, state, sign(good)); !errors.Is(err, ErrStale) {
			t.Errorf("the attempt %q with the state %q: %v", other, state, err)
		}
	}
}
