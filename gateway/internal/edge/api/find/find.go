// Package find serves the routes that read messages: one by its id, a search, its count and its export.
//
// An account finds only its own messages. A wait lasts up to [MaxWait], and an export ends after a million rows or five minutes.
package find

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
)

// Routes holds what they need.
type Routes struct {
	Search   *search.Service
	Messages *Lookup
	Peers    *peer.Client
	Log      *slog.Logger
}

// searchPath is for other nodes, which choose whether words are looked for.
const searchPath = "/peer/search"

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-message", Method: http.MethodGet, Path: "/v1/messages/{id}", Summary: "Get a message with its timeline",
	}, rt.getMessage)
	huma.Register(api, huma.Operation{
		OperationID: "search-messages", Method: http.MethodGet, Path: "/v1/messages", Summary: "Search messages, newest first",
	}, rt.searchMessages)
	huma.Register(api, huma.Operation{
		OperationID: "count-messages", Method: http.MethodGet, Path: "/v1/messages/count", Summary: "Count the results of a search",
	}, rt.countMessages)
	huma.Register(api, huma.Operation{
		OperationID: "export-messages", Method: http.MethodGet, Path: "/v1/messages.csv", Summary: "Export all results of a search as CSV",
	}, rt.exportMessages)
	if rt.Peers.Asked {
		peer.Register(api, http.MethodGet, searchPath, func(ctx context.Context, in *struct {
			SearchParameters
			Words bool `query:"words"`
		}) (Results, error) {
			return rt.searchHere(ctx, &in.SearchParameters, in.Words)
		})
	}
}

// Locate is the [peer.Locator] of messages and groups, whose ids name their journal.
func Locate(peers *peer.Client, ctx huma.Context) (p peer.Target, elsewhere bool) {
	op := ctx.Operation()
	if !strings.HasPrefix(op.Path, "/v1/messages/{id}") && !strings.HasPrefix(op.Path, "/v1/groups/{id}") {
		return p, false
	}
	if op.OperationID == "get-message" && ctx.Query("wait") != "" { // awaitElsewhere follows the journal from host to host
		return p, false
	}
	id := endpoint.ParseID(ctx.Param("id"))
	if id == 0 || id.Journal() == peers.Journal {
		return p, false
	}
	return peers.Target(id.Journal()), true
}
