package problem

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
)

// FromRefusal turns a refusal into the answer that tells a caller what to do about it.
func FromRefusal(r *pdu.Refusal) error {
	retry := http.Header{"Retry-After": {"1"}}
	switch r.Status {
	case smpp.StatusThrottled:
		return huma.ErrorWithHeaders(huma.Error429TooManyRequests(r.Reason), retry)
	case smpp.StatusQueueFull:
		return huma.ErrorWithHeaders(huma.Error503ServiceUnavailable(r.Reason), retry)
	case smpp.StatusSubmitFailed, smpp.StatusInvalidSystemID:
		return huma.Error403Forbidden(r.Reason)
	case smpp.StatusInvalidMessageID:
		return Invalid("header.Idempotency-Key", r.Reason)
	case smpp.StatusReplaceFailed:
		return huma.Error409Conflict(r.Reason)
	}
	if r.Field == "" {
		return huma.Error400BadRequest("body: "+r.Reason, &huma.ErrorDetail{Location: "body", Message: r.Reason})
	}
	return Invalid("body."+r.Field, r.Reason)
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
	if ended, ok := errors.AsType[*engine.ConcludedError](err); ok {
		return &conflict{ErrorModel: model, Owner: timeline.Nobody.String(), State: ended.Outcome.String()}
	}
	switch refusal, refused := errors.AsType[*pdu.Refusal](err); {
	case refused:
		return FromRefusal(refusal)
	case errors.Is(err, engine.ErrNotFound):
		return huma.Error404NotFound("there is nothing with this id")
	case errors.Is(err, engine.ErrUnsure):
		return huma.Error503ServiceUnavailable(err.Error())
	default:
		return Internal(ctx, log, err)
	}
}
