package configure

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
)

// Objects is one page of a list. It has the one field that is named for its kind.
type Objects struct {
	Accounts  []Object `json:"accounts,omitzero"`
	Carriers  []Object `json:"carriers,omitzero"`
	Routes    []Object `json:"routes,omitzero"`
	Operators []Object `json:"operators,omitzero"`

	Total        int    `json:"total" doc:"Over all pages."`
	Cursor       string `json:"cursor,omitempty" doc:"Present when there are more."`
	DefaultRoute bool   `json:"default_route,omitempty" doc:"In the list of routes: all carriers share what no route takes."`
}

// Of returns the list of a kind.
func (o *Objects) Of(kind config.Kind) *[]Object {
	return map[config.Kind]*[]Object{
		config.AccountKind: &o.Accounts, config.CarrierKind: &o.Carriers, config.RouteKind: &o.Routes, config.OperatorKind: &o.Operators,
	}[kind]
}

// Revisions are the kept versions of an object, newest first.
type Revisions struct {
	Revisions []Revision `json:"revisions" nullable:"false"`
}

// Revision is an object as one change left it, without secrets.
type Revision struct {
	Revision int                 `json:"revision"`
	At       time.Time           `json:"at"`
	By       string              `json:"by"`
	Removed  bool                `json:"removed,omitempty"`
	Keys     config.Keys         `json:"keys"`
	Changes  []config.Difference `json:"changes,omitempty" doc:"From the revision before it, if that is still kept."`
}

type listInput struct {
	Q       string `query:"q" maxLength:"200" doc:"Text that the name or some value has. Case does not matter, and secrets are not searched."`
	Removed bool   `query:"removed" doc:"List those that have been removed, in place of the others."`
	endpoint.Paging
}

// NameParameter names an object.
type NameParameter struct {
	Name string `path:"name"`
}

func (rt *Routes) registerReading(api huma.API, kind config.Kind) {
	name := string(kind)
	huma.Register(api, operation(kind, "list-"+name+"s", http.MethodGet, "", "List the "+name+"s"),
		func(ctx context.Context, in *listInput) (*endpoint.Output[Objects], error) {
			page, err := rt.list(ctx, kind, in)
			return &endpoint.Output[Objects]{Body: page}, err
		})
	huma.Register(api, operation(kind, "get-"+name, http.MethodGet, "/{name}", "Get one "+name),
		func(ctx context.Context, in *NameParameter) (*objectOutput, error) {
			if err := mayRead(ctx); err != nil {
				return nil, err
			}
			id := objects.ID{Kind: kind, Name: in.Name}
			o, err := find(rt.inForce(), id)
			return &objectOutput{Status: http.StatusOK, ETag: o.Meta.ETag, Body: o}, rt.answer(ctx, id, err)
		})
	huma.Register(api, operation(kind, "list-"+name+"-revisions", http.MethodGet, "/{name}/revisions", "List the revisions of one "+name),
		func(ctx context.Context, in *NameParameter) (*endpoint.Output[Revisions], error) {
			if err := mayRead(ctx); err != nil {
				return nil, err
			}
			id := objects.ID{Kind: kind, Name: in.Name}
			all, err := rt.revisions(id)
			return &endpoint.Output[Revisions]{Body: Revisions{Revisions: all}}, rt.answer(ctx, id, err)
		})
}

func (rt *Routes) list(ctx context.Context, kind config.Kind, in *listInput) (page Objects, err error) {
	if err := mayRead(ctx); err != nil {
		return page, err
	}
	set := rt.inForce()
	views, err := selectViews(set, kind, in)
	if err != nil {
		return page, problem.Internal(ctx, rt.Log, err)
	}
	page.Total = len(views)
	page.DefaultRoute = kind == config.RouteKind && (set.Config.DefaultRoute || len(set.Config.Routes) == 0)

	// The cursor is the last name or, for the routes in order, the last position.
	inOrder, position := kind == config.RouteKind && !in.Removed, 0
	if inOrder && in.Cursor != "" {
		if position, err = strconv.Atoi(in.Cursor); err != nil {
			return page, problem.Invalid("query.cursor", "this is not a cursor that the gateway gave")
		}
	}
	views = slices.DeleteFunc(views, func(v objects.View) bool {
		return (inOrder && v.Position <= position) || (!inOrder && v.Name <= in.Cursor)
	})
	if len(views) > in.Limit {
		views = views[:in.Limit]
		page.Cursor = views[in.Limit-1].Name
		if inOrder {
			page.Cursor = strconv.Itoa(views[in.Limit-1].Position)
		}
	}
	shown := make([]Object, len(views))
	for i, v := range views {
		if shown[i], err = describe(set, v); err != nil {
			return page, problem.Internal(ctx, rt.Log, err)
		}
	}
	*page.Of(kind) = shown
	return page, nil
}

func selectViews(set *objects.Set, kind config.Kind, in *listInput) (views []objects.View, err error) {
	if in.Removed {
		views = set.Removed(kind)
	} else {
		views, err = set.List(kind)
	}
	text := strings.ToLower(strings.TrimSpace(in.Q))
	if err != nil || text == "" {
		return views, err
	}
	var found []objects.View
	for _, v := range views {
		keys, err := v.Keys()
		if err != nil {
			return nil, err
		}
		if strings.Contains(strings.ToLower(v.Name), text) || keys.Contains(kind, text) {
			found = append(found, v)
		}
	}
	return found, nil
}

// revisions returns none for an object of the file.
func (rt *Routes) revisions(id objects.ID) ([]Revision, error) {
	stored, err := objects.Revisions(rt.Engine.Shared.Documents(), id)
	if err == nil && stored == nil {
		_, err = rt.inForce().Find(id)
	}
	if err != nil {
		return nil, err
	}
	all := make([]Revision, len(stored))
	var before config.Keys
	for i, r := range slices.Backward(stored) {
		keys, err := r.Keys()
		if err != nil {
			return nil, err
		}
		all[i] = Revision{Revision: r.Number, At: r.At, By: r.By, Removed: r.Removed}
		all[i].Keys, _ = keys.Shown(id.Kind)
		if i < len(stored)-1 || r.Number == 1 {
			all[i].Changes = before.Differences(id.Kind, keys)
		}
		before = keys
	}
	return all, nil
}
