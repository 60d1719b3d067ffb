package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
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

func (a *API) addErase(api huma.API) {
	registerWithBody[Erasure](api, huma.Operation{
		OperationID: "erase", Method: http.MethodPost, Path: "/v1/erase", Summary: "Erase every message to or from one number (admins only)",
	}, a.erase)
}

func (a *API) erase(ctx context.Context, in *struct{ RawBody []byte }) (*struct{ Body Erased }, error) {
	if err := admin(ctx); err != nil {
		return nil, err
	}
	request, refusal := request.Parse[Erasure](in.RawBody)
	if refusal != nil {
		return nil, problem(refusal)
	}
	number, ok := timeline.Dialable(strings.TrimSpace(request.Number))
	if !ok {
		return nil, invalid("body.number", "this is not a number of up to 15 digits")
	}
	if a.spans() {
		return a.eraseAll(ctx, in.RawBody)
	}
	// A receipt that was parked and then matched is found only by its state.
	ids, err := a.idsOf(ctx, index.Query{To: number}, index.Query{From: number},
		index.Query{To: number, State: timeline.Matched}, index.Query{From: number, State: timeline.Matched})
	if err != nil {
		return nil, err
	}
	erased, left, err := a.Engine.Erase(ctx, ids, request.Force)
	if err != nil {
		return nil, a.explain(ctx, err)
	}
	a.Captures.Forget(number)
	out := &struct{ Body Erased }{Erased{Erased: erased, Open: len(left)}}
	if x := a.Search.Exporter; x != nil {
		if out.Body.Indexed, err = x.Erase(ctx, number, left); err != nil {
			a.Log.Warn("an erasure did not reach Elasticsearch", "error", err)
			return nil, huma.Error503ServiceUnavailable("the number is erased here, but not yet in Elasticsearch; erase it again once that is back")
		}
	}
	return out, nil
}
