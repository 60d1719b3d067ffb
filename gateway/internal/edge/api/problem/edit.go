package problem

import (
	"context"
	"errors"
	"log/slog"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// FromEdit turns the error of an edit of documents into an answer. One that the edit's own decision gave as an answer stays as it is.
func FromEdit(ctx context.Context, log *slog.Logger, err error) error {
	switch _, isAnswer := errors.AsType[huma.StatusError](err); {
	case isAnswer:
		return err
	case errors.Is(err, shared.ErrOldFormat):
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, shared.ErrTooLarge):
		return huma.Error413RequestEntityTooLarge(err.Error())
	case errors.Is(err, db.ErrUnwritable):
		return Unavailable("nothing was changed, since nothing can be stored at present; try again shortly")
	default:
		return FromError(ctx, log, err)
	}
}
