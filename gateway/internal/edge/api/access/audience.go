package access

import (
	"context"
	"net/http"
	"net/netip"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
)

// An Audience is whom a listener serves. It travels in the request's context, so it also holds for what the console asks of the API.
type Audience int

// The audiences. Only Everyone includes operators and the metrics.
const (
	Everyone     Audience = iota
	Customers             // accounts, with the console
	Applications          // accounts, without it
)

type audienceKey struct{}

// WithAudience returns the context for a listener's requests.
func WithAudience(ctx context.Context, a Audience) context.Context {
	if a == Everyone {
		return ctx
	}
	return context.WithValue(ctx, audienceKey{}, a)
}

// AudienceOf returns that of the listener which took a request.
func AudienceOf(ctx context.Context) Audience {
	a, _ := ctx.Value(audienceKey{}).(Audience)
	return a
}

// LoginOf returns what a request's connection tells of its caller.
func LoginOf(r *http.Request) auth.Login {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // without an address, no allow_from admits it
	return auth.Login{From: remote.Addr(), TLS: r.TLS, AccountsOnly: AudienceOf(r.Context()) != Everyone}
}

// WhereOperatorsAre serves a route that needs no login only on the listeners that serve operators.
func WhereOperatorsAre(route http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if AudienceOf(r.Context()) != Everyone {
			problem.Write(w, http.StatusNotFound, "this is not served at this address")
			return
		}
		route.ServeHTTP(w, r)
	})
}
