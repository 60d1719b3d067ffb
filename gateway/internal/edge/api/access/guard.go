package access

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
)

// A Guard logs callers in.
type Guard struct {
	Verifier *auth.Verifier
	Log      *slog.Logger
}

// ControlOperator is the name of whoever can open the control socket.
const ControlOperator = "control socket"

// Handlers decides who calls the routes, on the network and on the control socket.
func (g *Guard) Handlers(routes http.Handler) (network, control *http.ServeMux) {
	network = http.NewServeMux()
	control = http.NewServeMux()
	network.Handle("/", routes)
	// A browser sends a password that it has cached with any site's requests.
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		problem.Write(w, http.StatusForbidden, "a page from another origin may not do this")
	}))
	network.Handle("/v1/", sameOrigin.Handler(g.authenticate(routes)))
	control.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		routes.ServeHTTP(w, OnBehalf(r, auth.User{Operator: &config.Operator{Name: ControlOperator, Role: "admin"}}))
	})
	return network, control
}

// needOf returns the scope that a key needs for a request. It is decided here, so that no route can forget it.
func needOf(r *http.Request) apikey.Scope {
	switch {
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		return apikey.Read
	case r.Method == http.MethodPost && r.URL.Path == "/v1/messages":
		return apikey.Send
	default:
		return apikey.Full
	}
}

func (g *Guard) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch user, err := g.caller(r); {
		case err == nil:
			next.ServeHTTP(w, OnBehalf(r, user))
		case errors.Is(err, auth.ErrScope):
			problem.Write(w, http.StatusForbidden, err.Error())
		case errors.Is(err, auth.ErrTooMany):
			w.Header().Set("Retry-After", "5")
			problem.Write(w, http.StatusTooManyRequests, err.Error())
		case errors.Is(err, auth.ErrUnavailable):
			w.Header().Set("Retry-After", problem.RetryAfter)
			problem.Write(w, http.StatusServiceUnavailable, err.Error()+"; try again shortly, or use a password")
		default:
			w.Header().Set("WWW-Authenticate", `Basic realm="smsgw", charset="UTF-8"`)
			w.Header().Add("WWW-Authenticate", `Bearer realm="smsgw"`)
			problem.Write(w, http.StatusUnauthorized, "give an account's name and password with basic authentication, or a valid key as a bearer token")
		}
	})
}

// caller returns the user for whom the console asks, or the one that the Authorization header proves.
func (g *Guard) caller(r *http.Request) (user auth.User, err error) {
	if user, ok := r.Context().Value(userKey{}).(auth.User); ok {
		if !user.May(needOf(r)) {
			return auth.User{}, auth.ErrScope
		}
		return user, nil
	}
	l := LoginOf(r)
	l.Need = needOf(r)
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		l.Password = strings.TrimSpace(token)
		user, err = g.Verifier.CheckKey(r.Context(), l)
	} else if name, password, ok := r.BasicAuth(); ok {
		l.Name, l.Password = name, password
		user, err = g.Verifier.Check(r.Context(), l)
	} else {
		return auth.User{}, auth.ErrPassword
	}
	if err != nil && !errors.Is(err, auth.ErrTooMany) {
		g.Log.Warn("HTTP login refused", "peer", r.RemoteAddr, "reason", err)
	}
	return user, err
}
