package gateway

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/keys"
)

// The keys of accounts and operators. docs/keys.md describes the fields.
type (
	Key        = keys.Key
	Keys       = keys.Keys
	KeyRequest = keys.KeyRequest
	NewKey     = keys.NewKey
)

// KeyOwner is an account or, with Operator, an operator.
type KeyOwner struct {
	Name     string
	Operator bool
}

func (o KeyOwner) path() string {
	if o.Operator {
		return "/v1/operators/" + url.PathEscape(o.Name) + "/keys"
	}
	return "/v1/accounts/" + url.PathEscape(o.Name) + "/keys"
}

// Keys lists an owner's keys, newest first.
func (c Client) Keys(ctx context.Context, o KeyOwner) (Keys, error) {
	return call[Keys](ctx, c, http.MethodGet, o.path(), nil)
}

// CreateKey makes a key. Its secret cannot be had again.
func (c Client) CreateKey(ctx context.Context, o KeyOwner, r KeyRequest) (NewKey, error) {
	body, err := json.Marshal(r)
	if err != nil {
		return NewKey{}, err
	}
	return call[NewKey](ctx, c, http.MethodPost, o.path(), body)
}

// RevokeKey ends a key on every node.
func (c Client) RevokeKey(ctx context.Context, o KeyOwner, id string) error {
	return c.copy(ctx, http.MethodDelete, o.path()+"/"+url.PathEscape(id), io.Discard)
}
