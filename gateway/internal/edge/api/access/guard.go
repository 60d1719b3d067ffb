package access

import (
	"errors"
	"log/slog"
	"net/http"
	"net/netip"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
)

// A Guard logs callers in.
type Guard struct {
	Gate *auth.Gate
	Log  *slog.Logger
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

func (g *Guard) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		user := auth.User{}
		err := auth.ErrPassword
		if known, ok := r.Context().Value(userKey{}).(auth.User); ok {
			user = known
			err = nil
		} else if name, password, ok := r.BasicAuth(); ok {
			user, err = g.login(r, name, password)
		}
		switch {
		case err == nil:
			next.ServeHTTP(w, OnBehalf(r, user))
		case errors.Is(err, auth.ErrTooMany):
			w.Header().Set("Retry-After", "5")
			problem.Write(w, http.StatusTooManyRequests, err.Error())
		default:
			w.Header().Set("WWW-Authenticate", `Basic realm="smsgw", charset="UTF-8"`)
			problem.Write(w, http.StatusUnauthorized, "give an account's name and password with basic authentication")
		}
	})
}

func (g *Guard) login(r *http.Request, name, password string) (auth.User, error) {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr)
	user, err := g.Gate.Check(r.Context(), auth.Login{Name: name, Password: password, From: remote.Addr(), TLS: r.TLS})
	if err != nil && !errors.Is(err, auth.ErrTooMany) {
		g.Log.Warn("HTTP login refused", "peer", remote, "reason", err)
	}
	return user, err
}
