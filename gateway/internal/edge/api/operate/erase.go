package operate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/elastic"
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

const erasePath = "/v1/erase"

func (rt *Routes) registerErase(api huma.API) {
	endpoint.RegisterWithBody[Erasure](api, huma.Operation{
		OperationID: "erase", Method: http.MethodPost, Path: erasePath, Summary: "Erase every message to or from one number (admins only)",
	}, rt.erase)
	if rt.Peers.Asked {
		rt.registerEraseRounds(api)
	}
}

func (rt *Routes) erase(ctx context.Context, in *struct{ RawBody []byte }) (*endpoint.Output[Erased], error) {
	erasure, err := readErasure(ctx, in.RawBody)
	if err != nil {
		return nil, err
	}
	var erased Erased
	if rt.Peers.Spans() {
		erased, err = eraseInCluster(ctx, rt.Peers, erasure.Number, in.RawBody)
	} else {
		erased, err = rt.eraseHere(ctx, erasure)
	}
	if err != nil {
		return nil, err
	}
	rt.Audit.Describe(ctx, http.StatusOK, fmt.Sprintf("number %s: %d erased, %d left open", audit.LastDigits(erasure.Number), erased.Erased, erased.Open))
	return &endpoint.Output[Erased]{Body: erased}, nil
}

func (rt *Routes) eraseHere(ctx context.Context, erasure Erasure) (Erased, error) {
	stored, err := rt.eraseStored(ctx, erasure)
	if err != nil {
		return Erased{}, err
	}
	indexed, err := rt.eraseIndexed(ctx, indexedErasure{Number: erasure.Number, Keep: stored.Kept})
	return Erased{Erased: stored.Erased, Indexed: indexed, Open: len(stored.Kept)}, err
}

// readErasure returns an admin's request. The number stays as typed, since a + says that it is not national.
func readErasure(ctx context.Context, body []byte) (Erasure, error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return Erasure{}, err
	}
	typed, refusal := request.Parse[Erasure](body)
	if refusal != nil {
		return Erasure{}, problem.FromRefusal(refusal)
	}
	number := strings.TrimSpace(typed.Number)
	if _, ok := timeline.Dialable(number); !ok {
		return Erasure{}, problem.Invalid("body.number", "this is not a number of up to 15 digits")
	}
	return Erasure{Number: number, Force: typed.Force}, nil
}

// eraseStored erases from this journal. Once it has succeeded, nothing that it erased is on its way to Elasticsearch.
func (rt *Routes) eraseStored(ctx context.Context, erasure Erasure) (stored storedErasure, err error) {
	number := erasure.Number
	// A receipt that was parked and then matched is found only by its state.
	ids, err := rt.Messages.IDs(ctx, index.Query{To: number}, index.Query{From: number},
		index.Query{To: number, State: timeline.Matched}, index.Query{From: number, State: timeline.Matched})
	if err != nil {
		return stored, err
	}
	stored.Erased, stored.Kept, err = rt.Engine.Retention.Erase(ctx, ids, erasure.Force)
	if err != nil {
		return stored, problem.FromError(ctx, rt.Log, err)
	}
	rt.Captures.Forget(rt.forms(number))
	if err := rt.Engine.Protection.Forget(ctx, rt.forms(number)); err != nil {
		return stored, problem.FromError(ctx, rt.Log, err)
	}
	if x := rt.Search.Exporter; x != nil {
		stored.Export = x.Name()
		if err := x.AwaitWrite(ctx); err != nil {
			return stored, rt.stillIndexed(err)
		}
	}
	return stored, nil
}

// eraseIndexed returns how many documents it deleted from Elasticsearch.
func (rt *Routes) eraseIndexed(ctx context.Context, erasure indexedErasure) (total int, err error) {
	if rt.Search.Exporter == nil {
		return 0, nil
	}
	var failed error // an index that cannot be cleared must not keep the other forms in the other indices
	for _, form := range rt.forms(erasure.Number) {
		deleted, err := rt.Search.Exporter.Erase(ctx, form, erasure.Keep)
		total += deleted
		failed = cmp.Or(failed, err)
	}
	if failed != nil {
		return total, rt.stillIndexed(failed)
	}
	return total, nil
}

func (rt *Routes) forms(typed string) []string {
	return rt.Engine.Settings().Handsets.CertainForms("", typed)
}

// stillIndexed tells an outage, which passes, from what an operator must mend.
func (rt *Routes) stillIndexed(err error) error {
	const state = "the number is erased here, but not yet in Elasticsearch; "
	rt.Log.Warn("an erasure was not completed in Elasticsearch", "error", err)
	if uncleared, ok := errors.AsType[*elastic.UnclearedError](err); ok {
		return huma.Error409Conflict(state + uncleared.Error() + "; open, unblock or delete them, and erase it again")
	}
	if errors.Is(err, elastic.ErrForbidden) {
		return huma.Error409Conflict(state + err.Error() + "; give the gateway's user that privilege, and erase it again")
	}
	return huma.Error503ServiceUnavailable(state + "erase it again once that is back")
}
