package find

import (
	"context"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/index"
)

// maxCountTime is the longest timeout of a count.
const maxCountTime = time.Minute

type countInput struct {
	Filters
	Timeout string `query:"timeout" default:"5s" doc:"How long to count, up to 1m."`
}

// MessageCount is how many messages a search finds.
type MessageCount struct {
	Count int  `json:"count"`
	More  bool `json:"more,omitempty" doc:"More may match: the time ran out, or not every text or journal was searched."`
}

// countMessages pages through the search, so that it counts just what that lists, from any back end.
func (rt *Routes) countMessages(ctx context.Context, in *countInput) (*endpoint.Output[MessageCount], error) {
	var timeout config.Duration
	if timeout.UnmarshalText([]byte(in.Timeout)) != nil || timeout.Duration > maxCountTime {
		return nil, problem.Invalid("query.timeout", `write a length of time up to 1m, as in "5s"`)
	}
	var total MessageCount
	next := SearchParameters{Filters: in.Filters, Paging: endpoint.Paging{Limit: index.MaxLimit}}
	for began := time.Now(); ; {
		page, err := rt.search(ctx, &next)
		if err != nil {
			return nil, err
		}
		total.Count += len(page.Messages)
		total.More = total.More || page.Incomplete != "" || !page.TextsSince.IsZero()
		if page.Cursor == "" || time.Since(began) >= timeout.Duration {
			total.More = total.More || page.Cursor != ""
			return &endpoint.Output[MessageCount]{Body: total}, nil
		}
		next.Cursor = page.Cursor
	}
}
