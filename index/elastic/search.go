package elastic

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// A clause is the little of the query language that is needed. Users' text is
// only ever a term's value, so it is never parsed as a query.
type clause struct {
	Term  map[string]string   `json:"term,omitempty"` // keyed by field
	Terms map[string][]string `json:"terms,omitempty"`
	Range *idRange            `json:"range,omitempty"`
	Bool  *conjunction        `json:"bool,omitempty"`
}

type idRange struct {
	ID struct {
		From  string `json:"gte"`
		Below string `json:"lt"`
	} `json:"id"`
}

type conjunction struct {
	Filter  []clause `json:"filter"`
	MustNot []clause `json:"must_not,omitempty"`
}

func term(field, value string) clause { return clause{Term: map[string]string{field: value}} }

func translate(q *index.Query) clause {
	low, high := q.Range()
	ids := new(idRange)
	ids.ID.From, ids.ID.Below = low.String(), high.String()
	all := &conjunction{Filter: []clause{{Range: ids}}}
	for _, filter := range []struct {
		set          bool
		field, value string
	}{
		{q.Account != "", "account", q.Account},
		{q.To != "", "keys", toKey(q.To)},
		{q.From != "", "keys", fromKey(q.From)},
		{q.CarrierID != "", "keys", carrierIDKey(q.CarrierID)},
		{q.Reference != "", "reference", q.Reference},
		{q.Direction != "", "direction", q.Direction},
		{q.Error != "", "keys", errorKey(q.Error)},
		{q.Carrier != "", "carrier", q.Carrier},
		{q.State != 0, "state", q.State.String()},
		{q.Group != 0, "group", q.Group.String()},
		{q.ReplyTo != 0, "reply_to", q.ReplyTo.String()},
	} {
		if filter.set {
			all.Filter = append(all.Filter, term(filter.field, filter.value))
		}
	}
	for _, word := range q.Words {
		all.Filter = append(all.Filter, term("keys", wordKey(word)))
	}
	if q.State == 0 {
		all.MustNot = []clause{term("state", timeline.Matched.String())}
	}
	return clause{Bool: all}
}

type hit struct {
	Source index.Message `json:"_source"`
}

// Search implements [index.Searcher]. It sees a write after the index's next refresh, about a second later.
func (x *Index) Search(ctx context.Context, q index.Query) (page index.Page, err error) {
	body, err := json.Marshal(struct {
		Query clause `json:"query"`
		Size  int    `json:"size"`
	}{translate(&q), q.PageSize() + 1})
	if err != nil {
		return page, err
	}
	path := "/" + x.pattern() + "/_search?sort=id:desc&track_total_hits=false&allow_partial_search_results=false"
	answer, err := call[struct{ Hits struct{ Hits []hit } }](ctx, x, http.MethodPost, path, body)
	for i, found := range answer.Hits.Hits {
		if i == q.PageSize() {
			page.Cursor, _, _ = timeline.ParseID(page.Messages[i-1].ID)
			break
		}
		page.Messages = append(page.Messages, found.Source)
	}
	return page, err
}

// Get returns one message, and whether there is one.
func (x *Index) Get(ctx context.Context, id timeline.ID) (index.Message, bool, error) {
	found, err := call[hit](ctx, x, http.MethodGet, "/"+x.nameFor(id)+"/_doc/"+id.String(), nil)
	if isNotFound(err) {
		return index.Message{}, false, nil
	}
	return found.Source, err == nil, err
}
