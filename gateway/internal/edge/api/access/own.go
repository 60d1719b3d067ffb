package access

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
)

// RequireOwnerOrAdmin refuses a change to what is an account's or an operator's own, unless it is by that very user or by an admin.
// A session of the console may make one, and a limited key never.
func RequireOwnerOrAdmin(ctx context.Context, o apikey.Owner) error {
	switch u := User(ctx); {
	case u.Limited():
		return huma.Error403Forbidden("a key that may only send or only read cannot do this")
	case u.Owner() == o && o.Name != "":
		return nil
	default:
		return RequireAdmin(ctx)
	}
}

// RequireAccountOrAdmin is [RequireOwnerOrAdmin] for an account.
func RequireAccountOrAdmin(ctx context.Context, name string) error {
	return RequireOwnerOrAdmin(ctx, apikey.Owner{Name: name})
}

// RequireOwnerOrOperator refuses a look at what is a user's own, unless it is by that very user or by an operator.
func RequireOwnerOrOperator(ctx context.Context, o apikey.Owner) error {
	if User(ctx).Owner() == o && o.Name != "" {
		return nil
	}
	return RequireOperator(ctx)
}
