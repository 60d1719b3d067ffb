// Package access decides who calls the API, and what that caller may see and do.
//
// A [Guard] puts the user into the request's context. Each route then checks for itself, with the functions
// here, whose errors are answers for the caller. A context without a user is refused.
package access

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

type userKey struct{}

// OnBehalf returns a request that the network's handler serves as u, without a password. It is how the console calls.
func OnBehalf(r *http.Request, u auth.User) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), userKey{}, u))
}

// User returns the caller.
func User(ctx context.Context) auth.User {
	u, _ := ctx.Value(userKey{}).(auth.User)
	return u
}

// Scope returns the account whose messages the caller may see, or "" for an operator, who sees all.
func Scope(ctx context.Context) (string, error) {
	switch u := User(ctx); {
	case u.Account != nil:
		return u.Account.Name, nil
	case u.Operator != nil:
		return "", nil
	default:
		return "", huma.Error401Unauthorized("log in with basic authentication")
	}
}

// ScopeToAct is [Scope] for a request that changes something.
func ScopeToAct(ctx context.Context) (string, error) {
	if u := User(ctx); u.ReadOnly || (u.Operator != nil && u.Operator.Role != "admin") {
		return "", huma.Error403Forbidden("this login may look, but not act")
	}
	return Scope(ctx)
}

// RequireOperator refuses anyone but an operator.
func RequireOperator(ctx context.Context) error {
	account, err := Scope(ctx)
	if err == nil && account != "" {
		err = huma.Error403Forbidden("this is for operators")
	}
	return err
}

// RequireAdmin refuses anyone but an operator who may act.
func RequireAdmin(ctx context.Context) error {
	_, err := ScopeToAct(ctx)
	return cmp.Or(RequireOperator(ctx), err)
}

// HidesText reports whether the caller may not see what messages say.
func HidesText(ctx context.Context) bool {
	u := User(ctx)
	return u.Operator != nil && u.Operator.HideText
}

// AccountParameter lets an operator name an account.
type AccountParameter struct {
	Account string `query:"account" maxLength:"64" doc:"For operators; an account is always itself."`
}

// Account returns the account that a request is about, or "" for an operator who names none.
func Account(ctx context.Context, named string) (string, error) {
	own, err := Scope(ctx)
	if err == nil && own != "" && named != "" && named != own {
		err = huma.Error403Forbidden("an account can reach only its own messages")
	}
	return cmp.Or(own, named), err
}

// Reader is [Account] for a request that must be about one account.
func Reader(ctx context.Context, e *engine.Engine, named string) (request.Reader, error) {
	account, err := Account(ctx, named)
	if err != nil {
		return request.Reader{}, err
	}
	reader, ok := e.Intake.Reader(account)
	if !ok {
		return reader, problem.Invalid("query.account", "name one of the accounts")
	}
	return reader, nil
}

// ReaderToAct is [Reader] for a request that changes something.
func ReaderToAct(ctx context.Context, e *engine.Engine, named string) (request.Reader, error) {
	if _, err := ScopeToAct(ctx); err != nil {
		return request.Reader{}, err
	}
	return Reader(ctx, e, named)
}
