package gateway

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/optout"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/index"
)

// The bodies of sending. docs/http.md describes the fields.
type (
	Draft   = request.Draft
	TLV     = request.TLV
	Tag     = request.Tag
	Sent    = sending.Sent
	Preview = sending.Preview
	Group   = sending.Group
	OptOut  = optout.OptOut
	OptOuts = optout.OptOuts
)

// ParseTag reads a TLV's tag in decimal or, after 0x, in hexadecimal.
func ParseTag(typed string) (Tag, error) { return request.ParseTag(typed) }

// Send takes the parameters, the idempotency key and the body of POST /v1/messages.
func (c Client) Send(ctx context.Context, query url.Values, key string, body []byte) (Sent, error) {
	c.key = key
	return call[Sent](ctx, c, http.MethodPost, "/v1/messages?"+query.Encode(), body)
}

// Cancel withdraws a message that no carrier has.
func (c Client) Cancel(ctx context.Context, id string) (index.Message, error) {
	return call[index.Message](ctx, c, http.MethodPost, "/v1/messages/"+url.PathEscape(id)+"/cancel", nil)
}

// Group returns a request's messages and what came of them.
func (c Client) Group(ctx context.Context, id string) (Group, error) {
	return call[Group](ctx, c, http.MethodGet, "/v1/groups/"+url.PathEscape(id), nil)
}

// AcknowledgeGroup ends a group's wait for answers, and those of its follow-ups.
func (c Client) AcknowledgeGroup(ctx context.Context, id string) (Group, error) {
	return call[Group](ctx, c, http.MethodPost, "/v1/groups/"+url.PathEscape(id)+"/acknowledge", nil)
}

// CancelGroup calls a group off.
func (c Client) CancelGroup(ctx context.Context, id string) (Group, error) {
	return call[Group](ctx, c, http.MethodPost, "/v1/groups/"+url.PathEscape(id)+"/cancel", nil)
}

// OptOuts takes the parameters of GET /v1/opt-outs.
func (c Client) OptOuts(ctx context.Context, query url.Values) (OptOuts, error) {
	return call[OptOuts](ctx, c, http.MethodGet, "/v1/opt-outs?"+query.Encode(), nil)
}

// SetOptOut adds a number to an account's opt-outs, or takes it off. The account may be empty if there is only one.
func (c Client) SetOptOut(ctx context.Context, account, number string, out bool) error {
	method := http.MethodDelete
	if out {
		method = http.MethodPut
	}
	return c.copy(ctx, method, "/v1/opt-outs/"+url.PathEscape(number)+"?account="+url.QueryEscape(account), io.Discard)
}
