package problem

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/core/escalate"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Refused is the answer to a request that the gateway turns away.
type Refused struct {
	huma.ErrorModel
	Code refusal.Code `json:"code,omitempty"`
}

// Describe adds the code of a refusal to the OpenAPI schema of errors. Some route must have been registered.
func Describe(api huma.API) {
	code := &huma.Schema{Type: huma.TypeString, Description: "Why a request to send was refused, such as cap_reached or rate_exceeded."}
	api.OpenAPI().Components.Schemas.Map()["ErrorModel"].Properties["code"] = code
}

// FromRefusal turns a refusal into the answer that tells a caller what to do about it.
func FromRefusal(r *refusal.Refusal) error {
	status, location := statusOf(r)
	answer := &Refused{ErrorModel: huma.ErrorModel{Status: status, Title: http.StatusText(status), Detail: r.Reason}, Code: r.Code}
	if location != "" {
		answer.Detail = location + ": " + r.Reason
		answer.Errors = []*huma.ErrorDetail{{Location: location, Message: r.Reason}}
	}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		return huma.ErrorWithHeaders(answer, http.Header{"Retry-After": {"1"}})
	}
	return answer
}

// statusOf also returns the part of the request that is at fault, if one is.
func statusOf(r *refusal.Refusal) (status int, location string) {
	switch r.Code {
	case refusal.RateExceeded:
		return http.StatusTooManyRequests, ""
	case refusal.BacklogFull, refusal.Unavailable:
		return http.StatusServiceUnavailable, ""
	case refusal.CapReached, refusal.OptedOut, refusal.NoPrice, refusal.UnknownAccount:
		return http.StatusForbidden, ""
	case refusal.DestinationBlocked, refusal.RecipientLimit, refusal.Repeated, refusal.Pumping:
		return http.StatusForbidden, ""
	case refusal.NoCredit:
		return http.StatusPaymentRequired, ""
	case refusal.NotReplaceable:
		return http.StatusConflict, ""
	case refusal.KeyReused:
		return http.StatusUnprocessableEntity, "header.Idempotency-Key"
	default:
		if r.Field == "" {
			return http.StatusBadRequest, "body"
		}
		return http.StatusUnprocessableEntity, "body." + r.Field
	}
}

// conflict is the answer to an attempt by a side that does not own the message.
type conflict struct {
	huma.ErrorModel
	Owner string `json:"owner"`
	State string `json:"state"`
}

// FromError turns an error of the engine into an answer.
func FromError(ctx context.Context, log *slog.Logger, err error) error {
	model := huma.ErrorModel{Status: http.StatusConflict, Title: "Illegal state", Detail: err.Error()}
	if owned, ok := errors.AsType[*engine.OwnerError](err); ok {
		return &conflict{ErrorModel: model, Owner: owned.Owner.String(), State: owned.State.String()}
	}
	if ended, ok := errors.AsType[*escalate.ConcludedError](err); ok {
		return &conflict{ErrorModel: model, Owner: timeline.Nobody.String(), State: ended.Outcome.String()}
	}
	switch refused, isRefusal := errors.AsType[*refusal.Refusal](err); {
	case isRefusal:
		return FromRefusal(refused)
	case errors.Is(err, engine.ErrNotFound):
		return huma.Error404NotFound("there is nothing with this id")
	case errors.Is(err, db.ErrUnsure):
		return huma.Error503ServiceUnavailable(err.Error())
	default:
		return Internal(ctx, log, err)
	}
}
