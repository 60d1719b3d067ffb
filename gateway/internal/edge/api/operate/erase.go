package operate

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/index"
)

// Erasure asks for one number's data to be erased. It is a body, so that the number stays out of logs.
type Erasure struct {
	Number string `json:"number" doc:"As typed."`
	Force  bool   `json:"force,omitempty" doc:"Also erase messages that are still open. They are not sent, and get no receipt."`
}

// Erased is what an erasure did.
type Erased struct {
	Erased  int `json:"erased" doc:"Messages and stray receipts removed from the local store."`
	Indexed int `json:"indexed" doc:"Documents removed from Elasticsearch."`
	Open    int `json:"open" doc:"Messages left because their exchange is not complete. Erase again later, or with force."`
}

func (rt *Routes) registerErase(api huma.API) {
	endpoint.RegisterWithBody[Erasure](api, huma.Operation{
		OperationID: "erase", Method: http.MethodPost, Path: "/v1/erase", Summary: "Erase every message to or from one number (admins only)",
	}, rt.erase)
}

func (rt *Routes) erase(ctx context.Context, in *struct{ RawBody []byte }) (*endpoint.Output[Erased], error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return nil, err
	}
	request, refusal := request.Parse[Erasure](in.RawBody)
	if refusal != nil {
		return nil, problem.FromRefusal(refusal)
	}
	number, ok := timeline.Dialable(strings.TrimSpace(request.Number))
	if !ok {
		return nil, problem.Invalid("body.number", "this is not a number of up to 15 digits")
	}
	if rt.Peers.Spans() {
		return rt.eraseAll(ctx, in.RawBody)
	}
	// A receipt that was parked and then matched is found only by its state.
	ids, err := rt.Messages.IDs(ctx, index.Query{To: number}, index.Query{From: number},
		index.Query{To: number, State: timeline.Matched}, index.Query{From: number, State: timeline.Matched})
	if err != nil {
		return nil, err
	}
	erased, left, err := rt.Engine.Erase(ctx, ids, request.Force)
	if err != nil {
		return nil, problem.FromError(ctx, rt.Log, err)
	}
	rt.Captures.Forget(number)
	out := &endpoint.Output[Erased]{Body: Erased{Erased: erased, Open: len(left)}}
	if x := rt.Search.Exporter; x != nil {
		if out.Body.Indexed, err = x.Erase(ctx, number, left); err != nil {
			rt.Log.Warn("an erasure did not reach Elasticsearch", "error", err)
			return nil, huma.Error503ServiceUnavailable("the number is erased here, but not yet in Elasticsearch; erase it again once that is back")
		}
	}
	return out, nil
}

// eraseAll takes the journals in turn, because Elasticsearch refuses to delete a document twice at once.
func (rt *Routes) eraseAll(ctx context.Context, body []byte) (*endpoint.Output[Erased], error) {
	journals, err := rt.Peers.RequireAll(ctx)
	if err != nil {
		return nil, err
	}
	c := peer.CurrentCall(ctx)
	sum := Erased{}
	c.Body = body
	for _, p := range journals {
		e, failure := peer.Ask[Erased](ctx, rt.Peers, p, c)
		if peer.IsUnreachable(failure) {
			failure = problem.Unavailable(peer.NotAnswering(p) + ", so the number may be left there; erase it again")
		}
		sum = Erased{Erased: sum.Erased + e.Erased, Indexed: sum.Indexed + e.Indexed, Open: sum.Open + e.Open}
		err = cmp.Or(err, failure)
	}
	return &endpoint.Output[Erased]{Body: sum}, err
}
