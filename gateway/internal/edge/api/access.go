package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/netip"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

type userKey struct{}

// OnBehalf returns a request that the network's handler serves as u, without a password. It is how the console calls.
func OnBehalf(r *http.Request, u auth.User) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), userKey{}, u))
}

// scope returns the account whose messages the caller may see, or "" for an operator, who sees all.
func scope(ctx context.Context) (string, error) {
	switch u := userOf(ctx); {
	case u.Account != nil:
		return u.Account.Name, nil
	case u.Operator != nil:
		return "", nil
	default:
		return "", huma.Error401Unauthorized("log in with basic authentication")
	}
}

func (a *API) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		user, err := auth.User{}, auth.ErrPassword
		if known, ok := r.Context().Value(userKey{}).(auth.User); ok {
			user, err = known, nil
		} else if name, password, ok := r.BasicAuth(); ok {
			user, err = a.login(r, name, password)
		}
		switch {
		case err == nil:
			next.ServeHTTP(w, OnBehalf(r, user))
		case errors.Is(err, auth.ErrTooMany):
			w.Header().Set("Retry-After", "5")
			Problem(w, http.StatusTooManyRequests, err.Error())
		default:
			w.Header().Set("WWW-Authenticate", `Basic realm="smsgw", charset="UTF-8"`)
			Problem(w, http.StatusUnauthorized, "give an account's name and password with basic authentication")
		}
	})
}

func (a *API) login(r *http.Request, name, password string) (auth.User, error) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	user, err := a.Gate.Check(r.Context(), auth.Login{Name: name, Password: password, From: peer.Addr(), TLS: r.TLS})
	if err != nil && !errors.Is(err, auth.ErrTooMany) {
		a.Log.Warn("HTTP login refused", "peer", peer, "reason", err)
	}
	return user, err
}

// actor is [scope] for a request that changes something.
func actor(ctx context.Context) (string, error) {
	if u := userOf(ctx); u.ReadOnly || (u.Operator != nil && u.Operator.Role != "admin") {
		return "", huma.Error403Forbidden("this login may look, but not act")
	}
	return scope(ctx)
}

// operator refuses anyone else.
func operator(ctx context.Context) error {
	account, err := scope(ctx)
	if err == nil && account != "" {
		err = huma.Error403Forbidden("this is for operators")
	}
	return err
}

// admin refuses anyone but an operator who may act.
func admin(ctx context.Context) error {
	_, err := actor(ctx)
	return cmp.Or(operator(ctx), err)
}

// hidesText reports whether the caller may not see what messages say.
func hidesText(ctx context.Context) bool {
	u := userOf(ctx)
	return u.Operator != nil && u.Operator.HideText
}

func userOf(ctx context.Context) auth.User {
	u, _ := ctx.Value(userKey{}).(auth.User)
	return u
}

// AccountParameter lets an operator name an account.
type AccountParameter struct {
	Account string `query:"account" maxLength:"64" doc:"For operators; an account is always itself."`
}

// within returns the account that a request is about, or "" for an operator who names none.
func within(ctx context.Context, named string) (string, error) {
	own, err := scope(ctx)
	if err == nil && own != "" && named != "" && named != own {
		err = huma.Error403Forbidden("an account can reach only its own messages")
	}
	return cmp.Or(own, named), err
}

// readerFor is [within] for a request that must be about one account.
func (a *API) readerFor(ctx context.Context, named string) (request.Reader, error) {
	account, err := within(ctx, named)
	if err != nil {
		return request.Reader{}, err
	}
	reader, ok := a.Engine.Reader(account)
	if !ok {
		return reader, invalid("query.account", "name one of the accounts")
	}
	return reader, nil
}

// actAs is [API.readerFor] for a request that changes something.
func (a *API) actAs(ctx context.Context, named string) (request.Reader, error) {
	if _, err := actor(ctx); err != nil {
		return request.Reader{}, err
	}
	return a.readerFor(ctx, named)
}
