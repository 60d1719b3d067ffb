package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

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
	AccountParameter
	Number string `path:"number" maxLength:"64" doc:"As typed."`
}

func (a *API) addOptOuts(api huma.API) {
	const one = "/v1/opt-outs/{number}"
	huma.Register(api, huma.Operation{OperationID: "list-opt-outs", Method: http.MethodGet, Path: "/v1/opt-outs", Summary: "List opt-outs, newest first"}, a.listOptOuts)
	huma.Register(api, huma.Operation{OperationID: "get-opt-out", Method: http.MethodGet, Path: one, Summary: "See whether a number has opted out"}, a.getOptOut)
	huma.Register(api, huma.Operation{OperationID: "add-opt-out", Method: http.MethodPut, Path: one, Summary: "Opt a number out"},
		func(ctx context.Context, in *optOutInput) (*struct{}, error) { return nil, a.setOptOut(ctx, in, true) })
	huma.Register(api, huma.Operation{OperationID: "remove-opt-out", Method: http.MethodDelete, Path: one, Summary: "Lift a number's opt-out"},
		func(ctx context.Context, in *optOutInput) (*struct{}, error) { return nil, a.setOptOut(ctx, in, false) })
}

func (a *API) listOptOuts(ctx context.Context, in *struct {
	AccountParameter
	Paging
}) (*struct{ Body OptOuts }, error) {
	account, err := within(ctx, in.Account)
	if err != nil {
		return nil, err
	}
	cursor, err := readID("cursor", in.Cursor)
	if err != nil {
		return nil, err
	}
	page, err := a.Search.Local.Search(ctx, index.Query{Account: account, State: timeline.OptedOut, Limit: in.Limit, Cursor: cursor})
	if err != nil {
		return nil, a.internal(ctx, err)
	}
	list := OptOuts{OptOuts: []OptOut{}, Cursor: page.Cursor.OrNone()}
	for _, m := range page.Messages {
		list.OptOuts = append(list.OptOuts, OptOut{m.To, m.Account, m.AcceptedAt, m.Timeline[0].Reason, m.Timeline[0].Message})
	}
	return &struct{ Body OptOuts }{list}, nil
}

func (in *optOutInput) handset() (string, error) {
	digits, ok := timeline.Dialable(strings.TrimSpace(in.Number))
	if !ok {
		return "", invalid("path.number", "this is not a number of up to 15 digits")
	}
	return digits, nil
}

func (a *API) getOptOut(ctx context.Context, in *optOutInput) (*struct{ Body OptOut }, error) {
	reader, err := a.readerFor(ctx, in.Account)
	if err != nil {
		return nil, err
	}
	handset, err := in.handset()
	if err != nil {
		return nil, err
	}
	m, err := a.Engine.Inspect(reader.Account.Name, a.Engine.OptOut(reader.Account.Name, handset))
	if err != nil {
		return nil, huma.Error404NotFound("this number has not opted out")
	}
	return &struct{ Body OptOut }{OptOut{handset, m.Account, m.AcceptedAt.UTC(), m.Origin.Reason, m.Origin.Other.OrNone()}}, nil
}

func (a *API) setOptOut(ctx context.Context, in *optOutInput, out bool) error {
	reader, err := a.actAs(ctx, in.Account)
	if err != nil {
		return err
	}
	handset, err := in.handset()
	if err != nil {
		return err
	}
	if out && !reader.Account.OptOut {
		return huma.Error409Conflict("the list would have no effect; the operator must first set opt_out = true for the account")
	}
	if err := a.Engine.SetOptOut(ctx, reader.Account.Name, handset, out); err != nil {
		return a.explain(ctx, err)
	}
	return nil
}
