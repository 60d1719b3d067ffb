// Package audit records what operators ask the API to do, and lists it.
//
// An action is recorded before it is done, and is refused if it cannot be. A record has a bounded size, no secret, and no whole number of a handset.
package audit

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
)

// Routes holds what the recording and the list need.
type Routes struct {
	Engine *engine.Engine
	Search *search.Service
	Peers  *peer.Client
	Log    *slog.Logger
}

// RecordAll records the use of the routes that are added after it.
func (rt *Routes) RecordAll(api huma.API) {
	api.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		operator := access.User(ctx.Context()).Operator
		if operator == nil || ctx.Method() == http.MethodGet {
			next(ctx)
			return
		}
		u := ctx.URL()
		if number := ctx.Param("number"); number != "" {
			u.Path = strings.TrimSuffix(u.Path, number) + LastDigits(number)
		}
		id, err := rt.record(operator.Name, ctx.Method()+" "+u.Path+masked(u.Query()))
		if err != nil {
			_ = huma.WriteErr(api, ctx, http.StatusServiceUnavailable, "nothing is done that cannot be audited: "+err.Error()) // the caller has gone
			return
		}
		next(huma.WithValue(ctx, recordKey{}, id))
		rt.Engine.AuditAnswer(id, ctx.Status())
	})
}

// Record records the use of one of the control socket's own routes. Those must
// work when the journal does not, and then only the log has it.
func (rt *Routes) Record(route http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, err := rt.record(access.ControlOperator, r.Method+" "+r.URL.Path)
		watched := &statusWriter{ResponseWriter: w, status: http.StatusOK}
		route(watched, r)
		if err == nil {
			rt.Engine.AuditAnswer(id, watched.status)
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

// record records an action in the store and in the log.
func (rt *Routes) record(operator, action string) (timeline.ID, error) {
	action = cut(action, maxAction)
	rt.Log.Info("audit", "operator", operator, "action", action)
	return rt.Engine.Audit(operator, action)
}

func masked(query url.Values) string {
	var shown []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		value := query.Get(name)
		if name == "to" || name == "from" || name == "q" || name == "text" {
			value = LastDigits(value)
		}
		if value != "" {
			shown = append(shown, fmt.Sprintf(" %s=%s", name, value))
		}
	}
	return strings.Join(shown, "")
}

// LastDigits returns as much of a handset's number as the audit keeps. Anything else stays as it is.
func LastDigits(typed string) string {
	if digits, ok := timeline.Number(strings.TrimSpace(typed)); ok && len(digits) > 6 {
		return "…" + digits[len(digits)-3:]
	}
	return typed
}
