package api

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// controlOperator is the name of whoever can open the control socket.
const controlOperator = "control socket"

// AuditEntry is one thing that an operator asked for.
type AuditEntry struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Operator string    `json:"operator"`
	Action   string    `json:"action" doc:"The request. Of a number it has only the last digits, so that erasure need not touch it."`
	Status   int       `json:"status,omitempty" doc:"The HTTP status of the answer. Without one, the action may have been cut short."`
}

// AuditLog is one page of it.
type AuditLog struct {
	Entries []AuditEntry `json:"entries" nullable:"false"`
	Cursor  string       `json:"cursor,omitempty" doc:"Present when there may be more."`
	Partial
}

// auditAll covers the routes that are added after it.
func (a *API) auditAll(api huma.API) {
	api.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		operator := userOf(ctx.Context()).Operator
		if operator == nil || ctx.Method() == http.MethodGet || a.forPeers { // the node that was asked has recorded it
			next(ctx)
			return
		}
		u := ctx.URL()
		if number := ctx.Param("number"); number != "" {
			u.Path = strings.TrimSuffix(u.Path, number) + lastDigits(number)
		}
		answered, err := a.audit(operator.Name, ctx.Method()+" "+u.Path+masked(u.Query()))
		if err != nil {
			_ = huma.WriteErr(api, ctx, http.StatusServiceUnavailable, "nothing is done that cannot be audited: "+err.Error()) // the caller has gone
			return
		}
		next(ctx)
		answered(ctx.Status())
	})
}

func (a *API) addAudit(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-audit", Method: http.MethodGet, Path: "/v1/audit", Summary: "List what operators have done, newest first (operators only)",
	}, a.listAudit)
}

// Audited records the use of one of the control socket's own routes. Those must
// work when the journal does not, and then only the log has it.
func (a *API) Audited(route http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answered, err := a.audit(controlOperator, r.Method+" "+r.URL.Path)
		watched := &statusWriter{w, http.StatusOK}
		if route(watched, r); err == nil {
			answered(watched.status)
		}
	}
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// audit records an action in the store and in the log. The function that it returns takes the HTTP status of the answer.
func (a *API) audit(operator, action string) (answered func(status int), err error) {
	action = strings.ToValidUTF8(action[:min(len(action), 2048)], "")
	a.Log.Info("audit", "operator", operator, "action", action)
	return a.Engine.Audit(operator, action)
}

func masked(query url.Values) string {
	var shown []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		value := query.Get(name)
		if name == "to" || name == "from" || name == "q" {
			value = lastDigits(value)
		}
		if value != "" {
			shown = append(shown, fmt.Sprintf(" %s=%s", name, value))
		}
	}
	return strings.Join(shown, "")
}

func lastDigits(typed string) string {
	if digits, ok := timeline.Number(strings.TrimSpace(typed)); ok && len(digits) > 6 {
		return "…" + digits[len(digits)-3:]
	}
	return typed
}

func (a *API) listAudit(ctx context.Context, in *struct{ Paging }) (*struct{ Body AuditLog }, error) {
	cursor, err := readID("cursor", in.Cursor)
	if err = cmp.Or(operator(ctx), err); err != nil {
		return nil, err
	}
	if a.spans() {
		g, err := gather[AuditLog](ctx, a, a.journals(), callOf(ctx))
		return &struct{ Body AuditLog }{mergeAudit(g, in.Limit)}, err
	}
	page, err := a.Search.Local.Search(ctx, index.Query{State: timeline.Audited, Limit: in.Limit, Cursor: cursor})
	if err != nil {
		return nil, a.internal(ctx, err)
	}
	log := AuditLog{Entries: []AuditEntry{}, Cursor: page.Cursor.OrNone()}
	for _, m := range page.Messages {
		asked, last := m.Timeline[0], m.Timeline[len(m.Timeline)-1]
		log.Entries = append(log.Entries, AuditEntry{m.ID, asked.At, asked.Account, asked.Reason, int(last.Status)})
	}
	return &struct{ Body AuditLog }{log}, nil
}
