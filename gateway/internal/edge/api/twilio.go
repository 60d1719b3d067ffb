package api

import (
	"net/http"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/sending"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilioin"
)

// twilio returns the edge for Twilio's API, which reads messages through the JSON routes.
func (a *API) twilio(peers *peer.Client, routes http.Handler) *twilioin.Edge {
	keys := &sending.Routes{Engine: a.Engine, Peers: peers}
	return &twilioin.Edge{
		Engine: a.Engine, Verifier: a.Verifier, Messages: &find.Lookup{Engine: a.Engine, Search: a.Search, Log: a.Log},
		Peers: peers, Log: a.Log, API: routes, JournalForKey: keys.JournalForKey,
	}
}
