// Package configure serves the accounts, carriers, routes and operators to an admin, who may change those that are not in the file.
//
// A change is answered once it is synced and in force on every node that can be reached. One that is refused changes
// nothing. No answer has a secret. Package objects has the rules; this one has their HTTP.
package configure

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
)

// Routes holds what they need.
type Routes struct{ *Editor }

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	if rt.Peers.Asked {
		rt.registerForPeers(api)
		return
	}
	for _, kind := range config.Kinds() {
		rt.registerReading(api, kind)
		rt.registerWriting(api, kind)
	}
	rt.registerPreview(api)
	huma.Register(api, huma.Operation{
		OperationID: "get-settings-schema", Method: http.MethodGet, Path: "/v1/settings/schema",
		Summary: "Describe the keys of accounts, carriers, routes and operators (admins only)",
	}, func(ctx context.Context, _ *struct{}) (*endpoint.Output[Schema], error) {
		schema := make(Schema)
		for _, kind := range config.Kinds() {
			schema[kind] = config.Describe(kind)
		}
		return &endpoint.Output[Schema]{Body: schema}, mayRead(ctx)
	})
}

// Schema has the keys of each kind.
type Schema map[config.Kind][]config.KeyInfo

// mayRead refuses anyone but an admin, whose login may be one that only reads.
func mayRead(ctx context.Context) error {
	if err := access.RequireOperator(ctx); err != nil {
		return err
	}
	if access.User(ctx).Operator.Role != "admin" {
		return huma.Error403Forbidden("the settings are for admins")
	}
	return nil
}

// mayWrite also keeps an admin from whom text is hidden from making a login that sees it.
func mayWrite(ctx context.Context, kind config.Kind) error {
	if err := access.RequireAdmin(ctx); err != nil {
		return err
	}
	if kind == config.OperatorKind && access.HidesText(ctx) {
		return huma.Error403Forbidden("an operator with hide_text may not change operators")
	}
	return nil
}

// operation describes a route about one kind. Its path follows that of the kind's list.
func operation(kind config.Kind, id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: "/v1/" + string(kind) + "s" + path, Summary: summary + " (admins only)"}
}
