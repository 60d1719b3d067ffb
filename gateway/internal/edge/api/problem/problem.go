// Package problem makes the API's error answers, as RFC 9457 describes them.
//
// It has the one table from refusals and the engine's errors to HTTP statuses.
// The cause of any other error goes to the log, and never to the caller.
package problem

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const contentType = "application/problem+json"

// Write answers with an error as RFC 9457 describes.
func Write(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	writeBody(w, status, detail)
}

func writeBody(w io.Writer, status int, detail string) {
	_ = json.NewEncoder(w).Encode(huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: detail}) // the caller has gone
}

// WriteTo is [Write] with a status that the audit sees.
func WriteTo(ctx huma.Context, w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", contentType)
	ctx.SetStatus(status)
	writeBody(w, status, detail)
}

// Invalid refuses one field of a request, such as "query.since".
func Invalid(location, message string) error {
	return huma.Error422UnprocessableEntity(location+": "+message, &huma.ErrorDetail{Location: location, Message: message})
}

// RetryAfter is about how many seconds of a takeover are left, on average, when it is noticed.
const RetryAfter = "5"

// Unavailable asks the caller to try again shortly.
func Unavailable(detail string) error {
	return huma.ErrorWithHeaders(huma.Error503ServiceUnavailable(detail), http.Header{"Retry-After": {RetryAfter}})
}

// Internal logs an error and hides it from the caller.
func Internal(ctx context.Context, log *slog.Logger, err error) error {
	if ctx.Err() == nil {
		log.Error("serving an HTTP request", "error", err)
	}
	if store.IsDamage(err) {
		return huma.Error500InternalServerError("the request needs stored data that is damaged; the operator must repair it")
	}
	return huma.Error500InternalServerError("the request failed; the gateway's log has the cause")
}
