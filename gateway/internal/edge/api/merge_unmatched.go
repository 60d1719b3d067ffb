package api

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/report/unmatched"
)

// A stray is an unmatched receipt, with what any journal needs to look for its message.
type stray struct {
	UnmatchedReceipt
	Log    []byte `json:"log"`
	Reason string `json:"reason"`
}

type strays struct {
	Strays []stray `json:"strays"`
	Cursor string  `json:"cursor"`
}

// unmatchedAll lists every journal's receipts. One's message may be in another journal, so all are then asked for the cause.
func (a *API) unmatchedAll(ctx context.Context, size int) (Unmatched, error) {
	g, err := gather[strays](ctx, a, a.journals(), callOf(ctx).at(straysPath))
	if err != nil {
		return Unmatched{}, err
	}
	var pages []search.Page[stray]
	for _, list := range g.answers {
		pages = append(pages, search.Page[stray]{Items: list.Strays, Cursor: position(list.Cursor)})
	}
	all := search.Merge(pages, size, func(s stray) uint64 { return position(s.ID) })
	body, err := json.Marshal(all.Items)
	if err != nil {
		return Unmatched{}, a.internal(ctx, err)
	}
	opinions, err := gather[[]unmatched.Diagnosis](ctx, a, g.from, call{method: http.MethodPost, path: diagnosePath, body: body})
	list := Unmatched{[]UnmatchedReceipt{}, timeline.ID(all.Cursor).OrNone(), Partial{silence(append(g.away, opinions.away...)...)}}
	for i, s := range all.Items {
		for _, causes := range opinions.answers {
			if i < len(causes) && certainty(causes[i]) > certainty(s.Diagnosis) {
				s.Diagnosis = causes[i]
			}
		}
		list.Receipts = append(list.Receipts, s.UnmatchedReceipt)
	}
	return list, err
}

// certainty ranks a cause that was found by an id above a guess from the handset, and that above none.
func certainty(d unmatched.Diagnosis) int {
	guesses := []string{"", "never_ours", "response_lost"}
	if i := slices.Index(guesses, d.Cause); i >= 0 {
		return i
	}
	return len(guesses)
}
