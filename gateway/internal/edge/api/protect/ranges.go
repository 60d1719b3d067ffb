package protect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// RangeRules are the ranges that operators have allowed or blocked.
type RangeRules struct {
	Ranges []pumping.RangeRule `json:"ranges" nullable:"false"`
}

type rangeInput struct {
	Account string `path:"name"`
	Range   string `path:"range" doc:"A country, such as AZ, or the digits that the numbers begin with."`
}

func (rt *Routes) registerRanges(api huma.API) {
	const path = "/v1/accounts/{name}/ranges/{range}"
	huma.Register(api, huma.Operation{
		OperationID: "list-ranges", Method: http.MethodGet, Path: "/v1/pumping/ranges",
		Summary: "List the ranges that operators have allowed or blocked (operators only)",
	}, rt.listRanges)
	for action, summary := range map[pumping.Action]string{
		pumping.Allow: "Have the pumping guard leave a range alone",
		pumping.Block: "Refuse every message to a range",
	} {
		huma.Register(api, huma.Operation{
			OperationID: string(action) + "-range", Method: http.MethodPost, Path: path + "/" + string(action), Summary: summary + " (admins only)",
		}, func(ctx context.Context, in *rangeInput) (*endpoint.Output[pumping.RangeRule], error) {
			return rt.setRange(ctx, in, action)
		})
	}
	huma.Register(api, huma.Operation{
		OperationID: "clear-range", Method: http.MethodDelete, Path: path, Summary: "Leave a range to the pumping guard again (admins only)",
	}, rt.clearRange)
}

func (rt *Routes) listRanges(ctx context.Context, in *access.AccountParameter) (*endpoint.Output[RangeRules], error) {
	if err := access.RequireOperator(ctx); err != nil {
		return nil, err
	}
	rules, err := pumping.AllRules(rt.Engine.Shared.Documents())
	if err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	list := RangeRules{Ranges: []pumping.RangeRule{}}
	for _, rule := range rules {
		if in.Account == "" || in.Account == rule.Account {
			list.Ranges = append(list.Ranges, rule)
		}
	}
	return &endpoint.Output[RangeRules]{Body: list}, nil
}

// read returns the range of an admin's request.
func (in *rangeInput) read(ctx context.Context) (pumping.Range, error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return "", err
	}
	r, err := pumping.ParseRange(in.Range)
	if err != nil {
		return "", problem.Invalid("path.range", err.Error())
	}
	return r, nil
}

func (rt *Routes) setRange(ctx context.Context, in *rangeInput, action pumping.Action) (*endpoint.Output[pumping.RangeRule], error) {
	r, err := in.read(ctx)
	if err != nil {
		return nil, err
	}
	a := rt.Engine.Settings().Account(in.Account)
	if a == nil {
		return nil, huma.Error404NotFound("there is no such account")
	}
	rule := pumping.RangeRule{Account: a.Name, Range: r.At(a.Config.Country), Action: action, By: access.User(ctx).Operator.Name, At: time.Now().UTC()}
	name := pumping.RuleName(rule.Account, rule.Range)
	return &endpoint.Output[pumping.RangeRule]{Body: rule}, rt.edit(ctx, func(d *shared.Documents) ([]shared.Document, error) {
		if pumping.Rules.Body(d, name) == nil && countRules(d, a.Name) >= pumping.MaxRules {
			return nil, huma.Error409Conflict(fmt.Sprintf("the account has %d ranges, which is the most; clear some, or use deny_prefixes", pumping.MaxRules))
		}
		document, err := pumping.Rules.Put(name, rule)
		return []shared.Document{document}, err
	})
}

func countRules(d *shared.Documents, account string) (n int) {
	for name := range pumping.Rules.Names(d) {
		if strings.HasPrefix(name, pumping.RuleName(account, "")) {
			n++
		}
	}
	return n
}

// clearRange also takes the range of an account that has been removed.
func (rt *Routes) clearRange(ctx context.Context, in *rangeInput) (*struct{}, error) {
	r, err := in.read(ctx)
	if err != nil {
		return nil, err
	}
	if a := rt.Engine.Settings().Account(in.Account); a != nil {
		r = r.At(a.Config.Country)
	}
	name := pumping.RuleName(in.Account, r)
	return nil, rt.edit(ctx, func(d *shared.Documents) ([]shared.Document, error) {
		if pumping.Rules.Body(d, name) == nil {
			return nil, huma.Error404NotFound("that range is neither allowed nor blocked for this account")
		}
		return []shared.Document{pumping.Rules.Remove(name)}, nil
	})
}

func (rt *Routes) edit(ctx context.Context, decide func(*shared.Documents) ([]shared.Document, error)) error {
	err := rt.Engine.Shared.Edit(ctx, decide)
	switch _, isAnswer := errors.AsType[huma.StatusError](err); {
	case err == nil || isAnswer:
		return err
	case errors.Is(err, shared.ErrOldFormat):
		return huma.Error409Conflict(err.Error())
	default:
		return problem.FromError(ctx, rt.Log, err)
	}
}
