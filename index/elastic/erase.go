package elastic

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Erase deletes the documents to or from a number, but for some, and returns how
// many that was. The caller must see to it that none is being put meanwhile.
func (x *Index) Erase(ctx context.Context, number string, keep []timeline.ID) (int, error) {
	either := &conjunction{Filter: []clause{{Terms: map[string][]string{"keys": {toKey(number), fromKey(number)}}}}}
	kept := []string{}
	for _, id := range keep {
		kept = append(kept, id.String())
	}
	either.MustNot = []clause{{Terms: map[string][]string{"id": kept}}}
	body, err := json.Marshal(struct {
		Query clause `json:"query"`
	}{clause{Bool: either}})
	if err != nil {
		return 0, err
	}
	// A query finds only what has been refreshed.
	if _, err := call[struct{}](ctx, x, http.MethodPost, "/"+x.pattern()+"/_refresh", nil); err != nil {
		return 0, err
	}
	answer, err := call[struct{ Total, Deleted int }](ctx, x, http.MethodPost, "/"+x.pattern()+"/_delete_by_query?refresh=true", body)
	if err == nil && answer.Deleted < answer.Total {
		err = fmt.Errorf("elasticsearch deleted %d of %d documents", answer.Deleted, answer.Total)
	}
	return answer.Deleted, err
}
