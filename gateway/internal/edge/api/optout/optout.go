// Package optout serves the list of handsets that get no messages from an account.
//
// Every journal of a cluster has the whole list, so no route asks another.
package optout

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
)

// Routes holds what they need.
type Routes struct {
	Engine *engine.Engine
	Search *search.Service
	Log    *slog.Logger
}

// OptOut is a handset that gets no messages from an account.
type OptOut struct {
	Number  string    `json:"number"`
	Account string    `json:"account"`
	Since   time.Time `json:"since"`
	Reason  string    `json:"reason"`
	Message string    `json:"message,omitempty" doc:"The inbound message that asked for it."`
}

// OptOuts is one page of the list.
type OptOuts struct {
	OptOuts []OptOut `json:"opt_outs" nullable:"false"`
	Cursor  string   `json:"cursor,omitempty" doc:"Present when there may be more."`
}

type optOutInput struct {
	access.AccountParameter
	Number string `path:"number" maxLength:"64" doc:"As typed."`
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	const one = "/v1/opt-outs/{number}"
	huma.Register(api, huma.Operation{OperationID: "list-opt-outs", Method: http.MethodGet, Path: "/v1/opt-outs", Summary: "List opt-outs, newest first"}, rt.listOptOuts)
	huma.Register(api, huma.Operation{OperationID: "get-opt-out", Method: http.MethodGet, Path: one, Summary: "See whether a number has opted out"}, rt.getOptOut)
	huma.Register(api, huma.Operation{OperationID: "add-opt-out", Method: http.MethodPut, Path: one, Summary: "Opt a number out"},
		func(ctx context.Context, in *optOutInput) (*struct{}, error) { return nil, rt.setOptOut(ctx, in, true) })
	huma.Register(api, huma.Operation{OperationID: "remove-opt-out", Method: http.MethodDelete, Path: one, Summary: "Lift a number's opt-out"},
		func(ctx context.Context, in *optOutInput) (*struct{}, error) {
			return nil, rt.setOptOut(ctx, in, false)
		})
}

func (rt *Routes) listOptOuts(ctx context.Context, in *struct {
	access.AccountParameter
	endpoint.Paging
}) (*endpoint.Output[OptOuts], error) {
	account, err := access.Account(ctx, in.Account)
	if err != nil {
		return nil, err
	}
	cursor, err := endpoint.QueryID("cursor", in.Cursor)
	if err != nil {
		return nil, err
	}
	page, err := rt.Search.Local.Search(ctx, index.Query{Account: account, State: timeline.OptedOut, Limit: in.Limit, Cursor: cursor})
	if err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	list := OptOuts{OptOuts: []OptOut{}, Cursor: page.Cursor.OrNone()}
	for _, m := range page.Messages {
		list.OptOuts = append(list.OptOuts, OptOut{Number: m.To, Account: m.Account, Since: m.AcceptedAt, Reason: m.Timeline[0].Reason, Message: m.Timeline[0].Message})
	}
	return &endpoint.Output[OptOuts]{Body: list}, nil
}

// handset reads the number as the account's messages are read.
func (rt *Routes) handset(account string, in *optOutInput) (*settings.Account, timeline.Address, error) {
	a := rt.Engine.Settings().Account(account)
	if a == nil {
		return nil, timeline.Address{}, huma.Error404NotFound("the account has just been removed")
	}
	handset := number.ReaderFor(a.Config).Recipient(timeline.Address{Addr: strings.TrimSpace(in.Number)})
	if _, ok := timeline.Dialable(handset.Addr); !ok {
		return nil, handset, problem.Invalid("path.number", "this is not a number of up to 15 digits")
	}
	return a, handset, nil
}

func (rt *Routes) getOptOut(ctx context.Context, in *optOutInput) (*endpoint.Output[OptOut], error) {
	reader, err := access.Reader(ctx, rt.Engine, in.Account)
	if err != nil {
		return nil, err
	}
	a, handset, err := rt.handset(reader.Account.Name, in)
	if err != nil {
		return nil, err
	}
	for _, form := range a.Forms(handset) {
		if m, err := rt.Engine.Messages.Inspect(a.Name, rt.Engine.Shared.OptOut(a.Name, form)); err == nil {
			found := OptOut{Number: form, Account: m.Account, Since: m.AcceptedAt.UTC(), Reason: m.Origin.Reason, Message: m.Origin.Other.OrNone()}
			return &endpoint.Output[OptOut]{Body: found}, nil
		}
	}
	return nil, huma.Error404NotFound("this number has not opted out")
}

func (rt *Routes) setOptOut(ctx context.Context, in *optOutInput, out bool) error {
	reader, err := access.ReaderToAct(ctx, rt.Engine, in.Account)
	if err != nil {
		return err
	}
	a, handset, err := rt.handset(reader.Account.Name, in)
	if err != nil {
		return err
	}
	if out && !a.OptOut {
		return huma.Error409Conflict("the list would have no effect; the operator must first set opt_out = true for the account")
	}
	for _, form := range a.OptOutForms("", handset, out) {
		if err := rt.Engine.Shared.SetOptOut(ctx, a.Name, form, out); err != nil {
			return problem.FromError(ctx, rt.Log, err)
		}
	}
	return nil
}
