package elastic

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// maxTerms is the most values in one clause: the default of index.max_terms_count.
const maxTerms = 1 << 16

var errClosed = errors.New("it is closed")

// An UnclearedError names the indices that may still hold a number after [Index.Erase] has cleared the others.
type UnclearedError struct {
	Causes map[string]error // by the index's name
}

func (e *UnclearedError) Error() string {
	var each []string
	for _, name := range slices.Sorted(maps.Keys(e.Causes)) {
		each = append(each, fmt.Sprintf("%s (%v)", name, e.Causes[name]))
	}
	return "these indices could not be cleared: " + strings.Join(each, ", ")
}

// Erase deletes the documents to or from a number, but for some, and returns how
// many that was. The caller must see to it that none is being put meanwhile.
//
// The error is an [*UnclearedError] if an index is closed, or has a match and takes no writes.
func (x *Index) Erase(ctx context.Context, number string, keep []timeline.ID) (int, error) {
	query, err := eraseQuery(number, keep)
	if err != nil {
		return 0, err
	}
	indices, err := x.list(ctx)
	if err != nil {
		return 0, err
	}
	uncleared, err := x.refresh(ctx) // a query finds only what has been refreshed
	if err != nil {
		return 0, err
	}
	deleted := 0
	for _, found := range indices { // one at a time, because a deletion stops at its first failure
		if found.Status == "close" {
			uncleared[found.Name] = errClosed
			continue
		}
		n, err := x.deleteFrom(ctx, found.Name, query)
		deleted += n
		if refusal, ok := errors.AsType[*statusError](err); ok && refusal.blamesIndex() && !errors.Is(err, ErrForbidden) {
			uncleared[found.Name] = err
		} else if err != nil {
			return deleted, fmt.Errorf("%s: %w", found.Name, err)
		}
	}
	if len(uncleared) > 0 {
		return deleted, &UnclearedError{Causes: uncleared}
	}
	return deleted, nil
}

func eraseQuery(number string, keep []timeline.ID) ([]byte, error) {
	match := &conjunction{Filter: []clause{{Terms: map[string][]string{"keys": {toKey(number), fromKey(number)}}}}}
	for some := range slices.Chunk(keep, maxTerms) {
		ids := make([]string, len(some))
		for i, id := range some {
			ids[i] = id.String()
		}
		match.MustNot = append(match.MustNot, clause{Terms: map[string][]string{"id": ids}})
	}
	return json.Marshal(struct {
		Query clause `json:"query"`
	}{Query: clause{Bool: match}})
}

// refresh refreshes the open indices, and returns the causes for those where that failed.
func (x *Index) refresh(ctx context.Context) (map[string]error, error) {
	answer, err := call[struct {
		Shards struct {
			Failures []struct {
				Index  string
				Reason cause
			}
		} `json:"_shards"`
	}](ctx, x, esapi.IndicesRefreshRequest{Index: x.pattern()})
	failed := make(map[string]error)
	for _, failure := range answer.Shards.Failures {
		failed[failure.Index] = fmt.Errorf("it was not refreshed: %s %s", failure.Reason.Type, failure.Reason.Reason)
	}
	return failed, err
}

func (x *Index) deleteFrom(ctx context.Context, name string, query []byte) (int, error) {
	answer, err := call[struct{ Total, Deleted int }](ctx, x, esapi.DeleteByQueryRequest{
		Index: []string{name}, Body: bytes.NewReader(query), Refresh: new(true),
	})
	switch {
	case hasStatus(err, http.StatusNotFound): // it has expired meanwhile
		return 0, nil
	case err == nil && answer.Deleted < answer.Total:
		err = fmt.Errorf("elasticsearch deleted %d of %d documents", answer.Deleted, answer.Total)
	}
	return answer.Deleted, err
}
