package configure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// Editor changes objects, for callers who have been found to have the right.
type Editor struct {
	Engine *engine.Engine
	DB     *db.DB
	Search *search.Service
	Audit  *audit.Routes
	Peers  *peer.Client
	Log    *slog.Logger
}

func (e *Editor) inForce() *objects.Set { return e.Engine.Settings().Objects }

// Apply makes and audits a change, whose keys are as they were given. It returns the object, unless that
// was removed, and the HTTP status. Its errors are answers for the caller.
func (e *Editor) Apply(ctx context.Context, c objects.Change) (o Object, status int, err error) {
	record, err := e.Audit.Ensure(ctx, c.By, "change "+c.String())
	if err != nil {
		return o, 0, problem.Unavailable("nothing is done that cannot be audited: " + err.Error())
	}
	outcome, err := e.edit(ctx, c)
	if err != nil {
		err = e.answer(ctx, c.ID, err)
		if refusal, ok := errors.AsType[huma.StatusError](err); ok {
			e.Engine.AuditAnswer(record, refusal.GetStatus())
		}
		return o, 0, err
	}
	status = statusOf(c, outcome)
	e.Audit.Changed(ctx, record, status, outcome.Differences)
	if c.Remove {
		return o, status, nil
	}
	o, err = find(outcome.After, c.ID)
	o.Meta.Warnings = append(outcome.Warnings, e.problemsElsewhere(ctx, c.ID)...)
	return o, status, e.answer(ctx, c.ID, err)
}

func (e *Editor) edit(ctx context.Context, c objects.Change) (outcome *objects.Outcome, err error) {
	if err := e.prepare(ctx, &c); err != nil {
		return nil, err
	}
	err = e.Engine.Shared.Edit(ctx, func(d *shared.Documents) (_ []shared.Document, err error) {
		c.At = time.Now()
		if outcome, err = e.inForce().Decide(d, c); err != nil {
			return nil, err
		}
		return outcome.Documents, nil
	})
	return outcome, err
}

// prepare does the slow part of a change, which other changes need not wait for.
func (e *Editor) prepare(ctx context.Context, c *objects.Change) (err error) {
	switch {
	case e.DB.FormatInForce() < shared.DocumentsFrom:
		return shared.ErrOldFormat
	case c.Position != 0 && c.Kind != config.RouteKind:
		return problem.Invalid("query.position", "only a route has a position")
	case c.Overlap && c.Kind != config.AccountKind:
		return problem.Invalid("query.overlap", "only an account can have two passwords")
	case c.Remove || c.Restore != 0:
		return nil
	}
	set := e.inForce()
	given := c.Keys
	if c.Keys, err = set.HashPasswords(c.ID, given); err != nil {
		return cmp.Or(set.MayChange(*c), err)
	}
	if err := c.DeriveSigningKey(given); err != nil {
		return err
	}
	if c.Kind == config.AccountKind && !c.Patch && !c.ReuseName && !set.Stores(c.ID) {
		c.HasPast, err = e.hasPast(ctx, c.Name)
	}
	return err
}

func statusOf(c objects.Change, outcome *objects.Outcome) int {
	switch {
	case c.Remove:
		return http.StatusNoContent
	case outcome.Created:
		return http.StatusCreated
	default:
		return http.StatusOK
	}
}

// answer turns an error about an object into one for the caller. It keeps nil.
func (e *Editor) answer(ctx context.Context, id objects.ID, err error) error {
	if invalid, ok := errors.AsType[*objects.InvalidError](err); ok {
		return unprocessable(invalid.Faults)
	}
	switch _, conflict := errors.AsType[objects.ConflictError](err); {
	case err == nil:
		return nil
	case conflict:
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, objects.ErrNotFound):
		return huma.Error404NotFound(fmt.Sprintf("there is no %v", id))
	case errors.Is(err, objects.ErrNoRevision):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, objects.ErrStale), errors.Is(err, objects.ErrExists):
		return huma.Error412PreconditionFailed(fmt.Sprintf("%v %v", id, err))
	case errors.Is(err, db.ErrUnsure):
		return problem.Unavailable("the change may or may not have been stored; read the object to see, or repeat the change")
	default:
		return problem.FromEdit(ctx, e.Log, err)
	}
}

func unprocessable(faults []config.Fault) error {
	var (
		texts   []string
		details []error
	)
	for _, f := range faults {
		location := "body." + f.Key
		switch f.Key {
		case "":
			location = "body"
		case "name":
			location = "path.name"
		case "position":
			location = "query.position"
		}
		texts = append(texts, location+": "+f.Text)
		details = append(details, &huma.ErrorDetail{Location: location, Message: f.Text})
	}
	return huma.Error422UnprocessableEntity(strings.Join(texts, "\n"), details...)
}
