package gateway

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/operate"
)

// The answers to an operator. docs/actions.md describes the fields.
type (
	Ledger    = accounting.Ledger
	Selection = operate.Selection
	Usage     = accounting.Usage
	Erased    = operate.Erased
	AuditLog  = audit.AuditLog
)

// Ledger returns the running counts.
func (c Client) Ledger(ctx context.Context) (Ledger, error) {
	return call[Ledger](ctx, c, http.MethodGet, "/v1/ledger", nil)
}

// Verify returns the ledger as recounted from every stored message.
func (c Client) Verify(ctx context.Context) (Ledger, error) {
	return call[Ledger](ctx, c, http.MethodPost, "/v1/verify", nil)
}

// Hold takes a kind, "carrier" or "account", and an action: "pause", "resume" or, for a carrier, "drain".
func (c Client) Hold(ctx context.Context, kind, name, action string) error {
	return c.copy(ctx, http.MethodPost, "/v1/"+url.PathEscape(kind)+"s/"+url.PathEscape(name)+"/"+url.PathEscape(action), io.Discard)
}

// CancelMatching takes the parameters of POST /v1/messages/cancel.
func (c Client) CancelMatching(ctx context.Context, query url.Values) (Selection, error) {
	return call[Selection](ctx, c, http.MethodPost, "/v1/messages/cancel?"+query.Encode(), nil)
}

// Replay takes the parameters of POST /v1/messages/replay.
func (c Client) Replay(ctx context.Context, query url.Values) (Selection, error) {
	return call[Selection](ctx, c, http.MethodPost, "/v1/messages/replay?"+query.Encode(), nil)
}

// Usage takes the parameters of GET /v1/usage.
func (c Client) Usage(ctx context.Context, query url.Values) (Usage, error) {
	return call[Usage](ctx, c, http.MethodGet, "/v1/usage?"+query.Encode(), nil)
}

// ExportUsage writes the same as CSV.
func (c Client) ExportUsage(ctx context.Context, query url.Values, w io.Writer) error {
	return c.copy(ctx, http.MethodGet, "/v1/usage.csv?"+query.Encode(), w)
}

// ExportSearch writes all results of a search as CSV.
func (c Client) ExportSearch(ctx context.Context, query url.Values, w io.Writer) error {
	return c.copy(ctx, http.MethodGet, "/v1/messages.csv?"+query.Encode(), w)
}

// Erase removes the messages to and from a number; with force, also those that are open.
func (c Client) Erase(ctx context.Context, number string, force bool) (Erased, error) {
	body, err := json.Marshal(operate.Erasure{Number: number, Force: force})
	if err != nil {
		return Erased{}, err
	}
	return call[Erased](ctx, c, http.MethodPost, "/v1/erase", body)
}

// Audit takes the parameters of GET /v1/audit.
func (c Client) Audit(ctx context.Context, query url.Values) (AuditLog, error) {
	return call[AuditLog](ctx, c, http.MethodGet, "/v1/audit?"+query.Encode(), nil)
}
