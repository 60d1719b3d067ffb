package configure

import (
	"context"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/report/routing"
)

// PreviewRequest asks what a change would do, where a message would go, or both.
type PreviewRequest struct {
	Change  *ProposedChange `json:"change,omitempty"`
	To      string          `json:"to,omitempty" doc:"A recipient, as typed."`
	From    string          `json:"from,omitempty"`
	Account string          `json:"account,omitempty" doc:"The one that sends, if there are several."`
}

// ProposedChange stands for a PUT, a PATCH, a DELETE or a restore.
type ProposedChange struct {
	Kind      config.Kind `json:"kind" enum:"account,carrier,route,operator"`
	Name      string      `json:"name"`
	Keys      config.Keys `json:"keys,omitempty"`
	Patch     bool        `json:"patch,omitempty"`
	Remove    bool        `json:"remove,omitempty"`
	Restore   int         `json:"restore,omitempty" doc:"The revision to put back."`
	Position  int         `json:"position,omitempty"`
	ReuseName bool        `json:"reuse_name,omitempty"`
	Overlap   bool        `json:"overlap,omitempty"`
}

// ChangePreview is what would come of a change. Shares are as with every carrier working.
type ChangePreview struct {
	Changes  []config.Difference  `json:"changes,omitempty"`
	Warnings []string             `json:"warnings,omitempty"`
	Before   *routing.Explanation `json:"before,omitempty" doc:"Where the message would go now. Absent if its account does not exist yet."`
	After    *routing.Explanation `json:"after,omitempty" doc:"Where it would go after the change. Absent if that removes its account."`
}

func (rt *Routes) registerPreview(api huma.API) {
	endpoint.RegisterWithBody[PreviewRequest](api, huma.Operation{
		OperationID: "preview-settings", Method: http.MethodPost, Path: "/v1/settings/preview",
		Summary: "Check a change without making it, and see where a message would go (admins only)",
	}, func(ctx context.Context, in *struct{ RawBody []byte }) (*endpoint.Output[ChangePreview], error) {
		var asked PreviewRequest
		if err := access.RequireAdmin(ctx); err != nil {
			return nil, err
		}
		if err := readJSON(in.RawBody, &asked); err != nil {
			return nil, err
		}
		preview, err := rt.preview(ctx, asked)
		return &endpoint.Output[ChangePreview]{Body: preview}, err
	})
}

func (rt *Routes) preview(ctx context.Context, asked PreviewRequest) (p ChangePreview, err error) {
	if asked.Change == nil && asked.To == "" {
		return p, problem.Invalid("body.to", "give a recipient, a change, or both")
	}
	var unexplained error
	explain := func(s *settings.Snapshot) *routing.Explanation {
		x, err := routing.Explain(s, nil, asked.Account, asked.From, asked.To)
		if err != nil {
			unexplained = err
			return nil
		}
		return &x
	}
	if asked.To != "" {
		p.Before = explain(rt.Engine.Settings())
	}
	if asked.Change != nil {
		outcome, err := rt.propose(ctx, asked.Change)
		if err != nil {
			return p, err
		}
		p.Changes = outcome.Differences
		p.Warnings = outcome.Warnings
		if asked.To != "" {
			p.After = explain(settings.NewWithLists(outcome.After.Config, rt.Engine.Settings().StoredLists))
		}
	}
	if unexplained != nil && p.Before == nil && p.After == nil {
		return p, problem.Invalid("body.account", unexplained.Error())
	}
	return p, nil
}

func (rt *Routes) propose(ctx context.Context, p *ProposedChange) (*objects.Outcome, error) {
	if !slices.Contains(config.Kinds(), p.Kind) {
		return nil, problem.Invalid("body.change.kind", "use account, carrier, route or operator")
	}
	if p.Position < 0 {
		return nil, problem.Invalid("body.change.position", "use 1 or more")
	}
	c := objects.Change{
		ID: objects.ID{Kind: p.Kind, Name: p.Name}, Keys: p.Keys, Patch: p.Patch, Remove: p.Remove, Restore: p.Restore, Position: p.Position, ReuseName: p.ReuseName,
		Overlap: p.Overlap,
	}
	if err := dropMeta(c.Name, c.Keys); err != nil {
		return nil, err
	}
	if err := rt.prepare(ctx, &c); err != nil {
		return nil, rt.answer(ctx, c.ID, err)
	}
	outcome, err := rt.inForce().Decide(rt.Engine.Shared.Documents(), c)
	return outcome, rt.answer(ctx, c.ID, err)
}
