// Package twilioin is the edge for applications that were written for Twilio's Messages API.
//
// A new message goes through the one gate. To read or cancel messages it asks the JSON API as the same account, so what an
// account may see, and where in a cluster a message is, are decided in one place. Package webhook makes the callbacks.
// docs/twilio.md lists where it differs from Twilio.
package twilioin

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
)

const (
	// Prefix is what each of its paths begins with.
	Prefix = "/" + twilio.Version + "/"
	// maxForm is room for the longest text and callback, percent-encoded, several times over.
	maxForm = 128 << 10
)

// Edge serves the paths under [Prefix].
type Edge struct {
	Engine   *engine.Engine
	Verifier *auth.Verifier
	Messages *find.Lookup
	Peers    *peer.Client
	Log      *slog.Logger
	// API is the JSON API.
	API http.Handler
	// JournalForKey returns the journal of a cluster that must serve an idempotency key.
	JournalForKey func(ctx context.Context, account, key string) (peer.Target, error)
}

// A route answers the request of an account that has logged in, unless it returns an error.
type route func(w http.ResponseWriter, r *http.Request, a *config.Account) *twilio.Error

func (e *Edge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if failure := e.serve(w, r); failure != nil {
		writeError(w, failure)
	}
}

func (e *Edge) serve(w http.ResponseWriter, r *http.Request) *twilio.Error {
	// A browser sends a password that it has cached with any site's requests.
	if new(http.CrossOriginProtection).Check(r) != nil {
		return forbidden("A page from another origin may not do this.")
	}
	rest, underAccount := strings.CutPrefix(r.URL.Path, Prefix+"Accounts/")
	accountSID, resource, _ := strings.Cut(rest, "/")
	if !underAccount || resource == "" {
		return noResource(r)
	}
	serve, need, failure := e.route(w, r, resource)
	if failure != nil {
		return failure
	}
	user, failure := e.login(r, accountSID, need)
	if failure != nil {
		return failure
	}
	return serve(w, access.OnBehalf(r, user), user.Account)
}

// route finds what serves a resource, which is the path after the account's sid, and the scope that a key needs for it.
func (e *Edge) route(w http.ResponseWriter, r *http.Request, resource string) (route, apikey.Scope, *twilio.Error) {
	name, isJSON := strings.CutSuffix(resource, ".json")
	sid, isMessage := strings.CutPrefix(name, "Messages/")
	get, post, needToPost := e.list, e.create, apikey.Send
	if isMessage && twilio.IsSID("SM", sid) {
		r.SetPathValue("sid", sid)
		get, post, needToPost = e.fetch, e.update, apikey.Full
	} else if name != "Messages" {
		return nil, "", noResource(r)
	}
	switch {
	case !isJSON:
		return nil, "", twilio.Errorf(twilio.NotFound, "This gateway answers only in JSON; add .json to the path.")
	case r.Method == http.MethodGet:
		return get, apikey.Read, nil
	case r.Method == http.MethodPost:
		return post, needToPost, nil
	}
	w.Header().Set("Allow", "GET, POST")
	return nil, "", twilio.Errorf(twilio.MethodNotAllowed, "This gateway supports only GET and POST here. Its operator can erase messages.")
}

func noResource(r *http.Request) *twilio.Error {
	return twilio.Errorf(twilio.NotFound, "The requested resource %.200s was not found. Of Twilio's API, this gateway serves only Messages.", r.URL.Path)
}

// login takes the account's sid with its password or, as Twilio does for an API key, another name with one of its keys.
// It does not let a caller tell an unknown sid from a wrong token.
func (e *Edge) login(r *http.Request, accountSID string, need apikey.Scope) (auth.User, *twilio.Error) {
	unknown := twilio.Errorf(twilio.Unauthenticated, "Authenticate")
	name, password, given := r.BasicAuth()
	if !given {
		return auth.User{}, unknown
	}
	login := access.LoginOf(r)
	login.Name, login.Password, login.Need = "no account", password, need // a real name has no space
	if a := e.Engine.Settings().AccountBySID(accountSID); a != nil {
		login.Name = a.Name
	}
	check := e.Verifier.Check
	if name != accountSID {
		check = e.Verifier.CheckKey
	}
	switch user, err := check(r.Context(), login); {
	case errors.Is(err, auth.ErrTooMany):
		return user, twilio.Errorf(twilio.TooManyRequests, "Too many failed logins.")
	case errors.Is(err, auth.ErrScope):
		return user, forbidden(err.Error())
	case errors.Is(err, auth.ErrUnavailable):
		return user, twilio.Errorf(twilio.Unavailable, "%s; try again shortly", err)
	case err != nil:
		e.Log.Warn("HTTP login refused", "peer", r.RemoteAddr, "reason", err)
		return user, unknown
	case user.Account == nil || user.Account.Twilio == nil: // the settings have just changed
		return user, unknown
	default:
		return user, nil
	}
}

// readForm reads the body of a POST, whatever it is labelled as.
func readForm(w http.ResponseWriter, r *http.Request) (url.Values, *twilio.Error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxForm))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, withStatus(http.StatusRequestEntityTooLarge, twilio.Errorf(twilio.InvalidParameter, "The request is over 128 KiB."))
	} else if err != nil {
		return nil, twilio.Errorf(twilio.InvalidParameter, "The request's body is incomplete.")
	}
	if strings.HasPrefix(string(body), "{") || strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return nil, twilio.Errorf(twilio.InvalidParameter, "Send the parameters as application/x-www-form-urlencoded.")
	}
	// A semicolon that was left as it is belongs to the text, and separates nothing.
	form, err := url.ParseQuery(strings.ReplaceAll(string(body), ";", "%3B"))
	if err != nil {
		return nil, twilio.Errorf(twilio.InvalidParameter, "The form cannot be read: %.200v.", err)
	}
	return form, nil
}

func writeJSON[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller has gone
}

func writeError(w http.ResponseWriter, e *twilio.Error) {
	switch e.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="smsgw", charset="UTF-8"`)
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", problem.RetryAfter)
	}
	writeJSON(w, e.Status, e)
}

// Unavailable answers for a node that cannot serve at present.
func Unavailable(w http.ResponseWriter, _ *http.Request) {
	writeError(w, twilio.Errorf(twilio.Unavailable, "This node of the gateway is not ready; try again shortly."))
}
