// Package compat is the edge for applications that were written for Kannel or Jasmin.
//
// It reads their requests into orders and answers in their words; package webhook
// makes the callbacks. Their passwords travel in URLs, so no URL is ever logged.
// docs/migration.md lists where it differs from the originals on purpose.
package compat

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

const (
	// maxBody is room for the longest message, percent-encoded, and the most recipients.
	maxBody = 1 << 20
	// boundFor is how long the sight of every carrier bound spares further looks.
	boundFor = 100 * time.Millisecond
)

// Edge serves both interfaces, and passes any other request on.
type Edge struct {
	Engine   *engine.Engine
	Verifier *auth.Verifier
	Log      *slog.Logger
	Next     http.Handler

	paths    sendsmsPaths
	allBound atomic.Pointer[time.Time]
}

// An answer is a status and a body.
type answer struct {
	status int
	body   string
}

func (e *Edge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case path == "/send":
		respond(w, r, "text/plain", e.jasmin)
	case path == "/balance" && !e.moved(r):
		respond(w, r, "application/json", e.jasminBalance)
	case path == "/rate" && !e.moved(r):
		respond(w, r, "application/json", e.jasminRate)
	case path == "/cgi-bin/sendsms" || e.moved(r):
		respond(w, r, "text/html", e.sendsms)
	case strings.HasPrefix(path, "/cgi-bin/"):
		respond(w, r, "text/html", func(*http.Request, []byte) answer { return answer{http.StatusNotFound, "Unknown request."} })
	default:
		e.Next.ServeHTTP(w, r)
	}
}

// moved reports whether r is for sendsms under a configured path. Only a
// request that may hold Kannel's credentials waits for the configuration.
func (e *Edge) moved(r *http.Request) bool {
	if strings.HasPrefix(r.URL.Path, "/v1/") || (r.Method != http.MethodPost && !strings.Contains(r.URL.RawQuery, "user")) {
		return false
	}
	return e.paths.has(e.Engine.Settings().Config, r.URL.Path)
}

func respond(w http.ResponseWriter, r *http.Request, contentType string, serve func(*http.Request, []byte) answer) {
	var a answer
	switch r.Method {
	case http.MethodGet:
		a = serve(r, nil)
	case http.MethodPost:
		a = answer{http.StatusRequestEntityTooLarge, "The body is incomplete or over 1 MiB, rejected"}
		if body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody)); err == nil {
			a = serve(r, body)
		}
	default: // a link checker's HEAD must not send a message
		w.Header().Set("Allow", "GET, POST")
		a = answer{http.StatusMethodNotAllowed, "Use GET or POST."}
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(a.status)
	_, _ = io.WriteString(w, a.body) // the caller has gone
}

var errNoAccount = errors.New("only an account can send")

func (e *Edge) login(r *http.Request, name, password string, need apikey.Scope) (request.Reader, error) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	user, err := e.Verifier.Check(r.Context(), auth.Login{Name: name, Password: password, From: peer.Addr(), TLS: r.TLS, Need: need})
	if err == nil && user.Account != nil {
		if reader, ok := e.Engine.Intake.Reader(user.Account.Name); ok {
			reader.Pin = r.Header.Get(request.PinHeader)
			return reader, nil
		}
	}
	if err == nil {
		err = errNoAccount
	}
	if !errors.Is(err, auth.ErrTooMany) {
		e.Log.Warn("HTTP login refused", "peer", peer, "reason", err)
	}
	return request.Reader{}, err
}

// held reports whether no carrier that could take an order's first message is bound.
func (e *Edge) held(o *request.Order, now time.Time) bool {
	if seen := e.allBound.Load(); seen != nil && now.Sub(*seen) < boundFor {
		return false
	}
	carriers := e.Engine.Carriers()
	if !slices.ContainsFunc(carriers, func(c dispatch.CarrierStatus) bool { return c.Binds == 0 }) {
		e.allBound.Store(&now)
		return false
	}
	previews, _ := e.Engine.Intake.DryRun(&request.Order{Message: o.Message, To: o.To[:1], Carrier: o.Carrier})
	return len(previews) > 0 && !slices.ContainsFunc(carriers, func(c dispatch.CarrierStatus) bool {
		return c.Binds > 0 && slices.Contains(previews[0].Carriers, c.Name)
	})
}
