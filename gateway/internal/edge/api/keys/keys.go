// Package keys serves the routes that list, make and revoke the keys of accounts and operators.
//
// A change is answered once it is synced and in force on every node that can be reached. A key's secret is in one answer and nowhere else.
package keys

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

const maxBody = 4 << 10

// Routes holds what they need.
type Routes struct {
	Engine   *engine.Engine
	Verifier *auth.Verifier
	Peers    *peer.Client
	Log      *slog.Logger
}

// Key is a key without its secret.
type Key struct {
	ID         string    `json:"id" doc:"The secret begins with smsgw and this id."`
	Name       string    `json:"name"`
	Scope      string    `json:"scope" enum:"full,send,read"`
	CreatedAt  time.Time `json:"created_at"`
	CreatedBy  string    `json:"created_by" doc:"The account or operator that made it. To an account, every operator is just that."`
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
	Expired    bool      `json:"expired,omitempty"`
	LastUsedAt time.Time `json:"last_used_at,omitzero" doc:"To the second. It is missing if the key was never used."`
}

// NewKey is a key that has just been made.
type NewKey struct {
	Key
	Secret string `json:"secret" doc:"Give it as Authorization: Bearer, or in place of the password. It cannot be shown again."`
}

// Keys are those of one owner.
type Keys struct {
	Keys []Key `json:"keys" nullable:"false" doc:"Newest first."`
	peer.Partial
}

// OwnerParameter is the name in a route's path.
type OwnerParameter struct {
	Name string `path:"name"`
}

type createInput struct {
	OwnerParameter
	RawBody []byte
}

type revokeInput struct {
	OwnerParameter
	ID string `path:"id"`
}

// ownerRoutes are the routes for one kind of owner.
type ownerRoutes struct {
	*Routes
	kind config.Kind
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	for _, kind := range []string{"account", "operator"} {
		routes := ownerRoutes{Routes: rt, kind: config.Kind(kind)}
		path := "/v1/" + kind + "s/{name}/keys"
		huma.Register(api, huma.Operation{
			OperationID: "list-" + kind + "-keys", Method: http.MethodGet, Path: path, Summary: "List an " + kind + "'s keys",
		}, routes.list)
		huma.Register(api, huma.Operation{
			OperationID: "create-" + kind + "-key", Method: http.MethodPost, Path: path, Summary: "Make a key for an " + kind,
			DefaultStatus: http.StatusCreated, MaxBodyBytes: maxBody, SkipValidateBody: true,
		}, routes.create)
		body := api.OpenAPI().Paths[path].Post.RequestBody
		schema := api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[KeyRequest](), true, "")
		body.Content = map[string]*huma.MediaType{"application/json": {Schema: schema}}
		body.Required = false
		huma.Register(api, huma.Operation{
			OperationID: "revoke-" + kind + "-key", Method: http.MethodDelete, Path: path + "/{id}", Summary: "Revoke a key of an " + kind,
		}, routes.revoke)
	}
	if rt.Peers.Asked {
		rt.registerForPeers(api)
	}
}

func (rt ownerRoutes) owner(in OwnerParameter) apikey.Owner {
	return apikey.Owner{Name: in.Name, Operator: rt.kind == config.OperatorKind}
}

func (rt ownerRoutes) unknownOwner() error {
	return huma.Error404NotFound("there is no such " + string(rt.kind))
}

func describe(ctx context.Context, k *apikey.Key, used time.Time) Key {
	shown := Key{
		ID: k.ID, Name: k.Name, Scope: string(k.Scope), CreatedAt: k.CreatedAt, CreatedBy: k.CreatedBy,
		ExpiresAt: k.ExpiresAt, Expired: k.Expired(time.Now()), LastUsedAt: used,
	}
	if a := access.User(ctx).Account; a != nil && a.Name != k.CreatedBy { // an operator's name is half of a login
		shown.CreatedBy = "operator"
	}
	return shown
}

func (rt ownerRoutes) list(ctx context.Context, in *OwnerParameter) (*endpoint.Output[Keys], error) {
	owner := rt.owner(*in)
	if err := access.RequireOwnerOrOperator(ctx, owner); err != nil {
		return nil, err
	}
	if !rt.Verifier.Has(owner) {
		return nil, rt.unknownOwner()
	}
	list := Keys{Keys: []Key{}}
	for _, k := range rt.Verifier.Keys(owner) {
		list.Keys = append(list.Keys, describe(ctx, &k.Key, k.LastUse()))
	}
	slices.SortFunc(list.Keys, func(a, b Key) int { return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	if rt.Peers.Spans() && len(list.Keys) > 0 {
		if err := rt.addOtherNodesUses(ctx, owner, &list); err != nil {
			return nil, err
		}
	}
	return &endpoint.Output[Keys]{Body: list}, nil
}

func (rt ownerRoutes) create(ctx context.Context, in *createInput) (*endpoint.Output[NewKey], error) {
	owner := rt.owner(in.OwnerParameter)
	caller := access.User(ctx)
	if err := access.RequireOwnerOrAdmin(ctx, owner); err != nil {
		return nil, err
	}
	var latest time.Time
	if caller.Key != nil {
		latest = caller.Key.ExpiresAt
	}
	k, err := readRequest(in.RawBody, time.Now(), latest)
	if err != nil {
		return nil, err
	}
	if access.HidesText(ctx) && owner != caller.Owner() && k.Scope != apikey.Send {
		return nil, huma.Error403Forbidden("an operator with hide_text can make only a key with the scope send for somebody else")
	}
	k.Owner = owner
	k.CreatedBy = caller.Owner().Name
	secret := k.Generate()
	err = rt.Engine.Shared.Edit(ctx, func(d *shared.Documents) ([]shared.Document, error) {
		switch {
		case !rt.Verifier.Has(owner):
			return nil, rt.unknownOwner()
		case caller.Key != nil && apikey.Collection.Body(d, caller.Key.Path()) == nil:
			return nil, huma.Error401Unauthorized("this request's key has just been revoked")
		case len(owner.Paths(d)) >= apikey.MaxEach:
			return nil, huma.Error409Conflict(fmt.Sprintf("an %s can have %d keys; revoke one first", rt.kind, apikey.MaxEach))
		}
		k.OwnerStored = rt.Engine.Settings().Objects.IsStored(objects.ID{Kind: rt.kind, Name: owner.Name})
		document, err := apikey.Collection.Put(k.Path(), k)
		return []shared.Document{document}, err
	})
	if err != nil {
		return nil, problem.FromEdit(ctx, rt.Log, err)
	}
	rt.Log.Info("key made", string(rt.kind), owner.Name, "id", k.ID, "scope", k.Scope, "by", k.CreatedBy)
	return &endpoint.Output[NewKey]{Body: NewKey{Key: describe(ctx, &k, time.Time{}), Secret: secret}}, nil
}

func (rt ownerRoutes) revoke(ctx context.Context, in *revokeInput) (*struct{}, error) {
	owner := rt.owner(in.OwnerParameter)
	if err := access.RequireOwnerOrAdmin(ctx, owner); err != nil {
		return nil, err
	}
	path := owner.Path(in.ID)
	err := rt.Engine.Shared.Edit(ctx, func(d *shared.Documents) ([]shared.Document, error) {
		if !slices.Contains(owner.Paths(d), path) {
			return nil, huma.Error404NotFound("this " + string(rt.kind) + " has no key with that id")
		}
		return []shared.Document{apikey.Collection.Remove(path)}, nil
	})
	if err != nil {
		return nil, problem.FromEdit(ctx, rt.Log, err)
	}
	rt.Log.Info("key revoked", string(rt.kind), owner.Name, "id", in.ID, "by", access.User(ctx).Owner().Name)
	return nil, nil
}
