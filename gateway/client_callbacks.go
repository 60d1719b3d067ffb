package gateway

import (
	"context"
	"net/http"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/callbacks"
)

// Callbacks is the body of GET /v1/callbacks.
type Callbacks = callbacks.Callbacks

// Callbacks returns the addresses at which suppliers call back.
func (c Client) Callbacks(ctx context.Context) (Callbacks, error) {
	return call[Callbacks](ctx, c, http.MethodGet, "/v1/callbacks", nil)
}
