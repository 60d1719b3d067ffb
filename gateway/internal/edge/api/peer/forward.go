package peer

import (
	"bytes"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
)

// A Locator returns the other journal or node that must answer a request, if there is one.
type Locator func(*Client, huma.Context) (p Target, elsewhere bool)

// Forward returns the middleware that has a request about one thing answered where that thing is.
// It lets the other routes repeat their request, with [CurrentCall].
func (cl *Client) Forward(locators ...Locator) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		u := ctx.URL()
		c := Call{Method: ctx.Method(), Path: u.EscapedPath(), Query: u.Query()}
		if c.Method == http.MethodHead {
			c.Method = http.MethodGet
		}
		here := func() { next(huma.WithValue(ctx, callKey{}, c)) }
		for _, locate := range locators {
			if p, elsewhere := locate(cl, ctx); elsewhere {
				cl.forward(ctx, p, c, here)
				return
			}
		}
		here()
	}
}

func (cl *Client) forward(ctx huma.Context, p Target, c Call, here func()) {
	r, w := humago.Unwrap(ctx)
	var err error
	if c.Body, err = io.ReadAll(io.LimitReader(r.Body, endpoint.MaxBody+1)); err != nil {
		problem.WriteTo(ctx, w, http.StatusBadRequest, "the body is incomplete")
		return
	}
	switch answer, err := cl.ExchangeOrGiveUp(ctx.Context(), p, c); {
	case IsUnknown(err): // so the answer is the one for any id that was never given
		r.Body = io.NopCloser(bytes.NewReader(c.Body))
		here()
	case err != nil:
		w.Header().Set("Retry-After", problem.RetryAfter)
		problem.WriteTo(ctx, w, http.StatusServiceUnavailable, NotAnswering(p)+"; try again shortly")
	default:
		for _, name := range [...]string{"Content-Type", "Content-Disposition", "Retry-After"} {
			w.Header()[name] = answer.Header[name]
		}
		ctx.SetStatus(answer.Status)
		_, _ = w.Write(answer.Body) // the caller has gone
	}
}
