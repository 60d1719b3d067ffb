// Package endpoint has the inputs and outputs that the API's routes share: JSON bodies of up to [MaxBody], ids, pages and CSV.
package endpoint

import (
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
)

// Output is an answer that has only a body.
type Output[Body any] struct{ Body Body }

// MaxBody is room for the most recipients and the longest text, several times over.
const MaxBody = 4 << 20

// RegisterWithBody adds a route that reads its JSON with [request.Parse], and describes that body.
func RegisterWithBody[Body, In, Out any](api huma.API, op huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	op.MaxBodyBytes = MaxBody
	op.SkipValidateBody = true
	huma.Register(api, op, handler)
	schema := api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Body](), true, "")
	api.OpenAPI().Paths[op.Path].Post.RequestBody.Content = map[string]*huma.MediaType{"application/json": {Schema: schema}}
}

// Paging are the parameters of a list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
	Cursor string `query:"cursor" doc:"From the page before."`
}

// ParseID returns zero for what is no id.
func ParseID(typed string) timeline.ID {
	if id, _, ok := timeline.ParseID(strings.TrimSpace(typed)); ok {
		return id
	}
	return 0
}

// QueryID reads an optional id in the query parameter of that name.
func QueryID(name, typed string) (timeline.ID, error) {
	id := ParseID(typed)
	if id == 0 && typed != "" {
		return 0, problem.Invalid("query."+name, "this is not an id that the gateway gave")
	}
	return id, nil
}

// Position is an id's place in a list, for merging pages.
func Position(id string) uint64 { return uint64(ParseID(id)) }

// Since returns the later of the parameters since and last, which is a length of time before now.
func Since(since time.Time, last string, now time.Time) (time.Time, error) {
	if last == "" {
		return since, nil
	}
	var ago config.Duration
	if ago.UnmarshalText([]byte(last)) != nil {
		return since, problem.Invalid("query.last", "write a length of time, such as 15m, 1h or 7d")
	}
	if begins := now.Add(-ago.Duration).UTC(); begins.After(since) {
		return begins, nil
	}
	return since, nil
}
