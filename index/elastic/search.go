package elastic

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// A clause is the little of the query language that is needed. Users' text is
// only ever a term's value, so it is never parsed as a query.
type clause struct {
	Term  map[string]string   `json:"term,omitempty"` // keyed by field
	Terms map[string][]string `json:"terms,omitempty"`
	Bool  *conjunction        `json:"bool,omitempty"`
}

type conjunction struct {
	Filter  []clause `json:"filter,omitempty"`
	MustNot []clause `json:"must_not,omitempty"`
}

func term(field, value string) clause { return clause{Term: map[string]string{field: value}} }

// translate gives all of q but its range of ids.
func translate(q *index.Query) clause {
	all := new(conjunction)
	for _, filter := range []struct {
		set          bool
		field, value string
	}{
		{q.ID != 0, "id", q.ID.String()},
		{q.Account != "", "account", q.Account},
		{q.To != "", "keys", toKey(q.To)},
		{q.From != "", "keys", fromKey(q.From)},
		{q.CarrierID != "", "keys", carrierIDKey(q.CarrierID)},
		{q.Reference != "", "reference", q.Reference},
		{q.Direction != "", "direction", q.Direction},
		{q.Error != "", "keys", errorKey(q.Error)},
		{q.Code != "", "keys", codeKey(q.Code)},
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

type searchBody struct {
	Query clause    `json:"query"`
	Size  int       `json:"size"`
	After [1]string `json:"search_after"`
}

// Search implements [index.Searcher]. It sees a write after the index's next refresh, about a second later.
//
// A range query on a keyword counts as expensive, so the order stands in for one: the
// hits descend from the upper bound of the ids, and are read as far as the lower.
func (x *Index) Search(ctx context.Context, q index.Query) (index.Page, error) {
	low, high := q.Range()
	body, err := json.Marshal(searchBody{Query: translate(&q), Size: q.PageSize() + 1, After: [1]string{high.String()}})
	if err != nil {
		return index.Page{}, err
	}
	answer, err := call[struct{ Hits struct{ Hits []hit } }](ctx, x, esapi.SearchRequest{
		Index:                     x.patternSince(low),
		Body:                      bytes.NewReader(body),
		Sort:                      []string{"id:desc"},
		TrackTotalHits:            false,
		AllowPartialSearchResults: new(false),
	})
	if err != nil {
		return index.Page{}, err
	}
	var page index.Page
	var last timeline.ID
	for _, found := range answer.Hits.Hits {
		id, _, _ := timeline.ParseID(found.Source.ID)
		if id < low {
			break
		}
		if len(page.Messages) == q.PageSize() {
			page.Cursor = last
			break
		}
		page.Messages = append(page.Messages, found.Source)
		last = id
	}
	return page, nil
}

// Get returns one message, and whether there is one.
func (x *Index) Get(ctx context.Context, id timeline.ID) (index.Message, bool, error) {
	found, err := call[hit](ctx, x, esapi.GetRequest{Index: x.NameFor(id), DocumentID: id.String()})
	if hasStatus(err, http.StatusNotFound) {
		return index.Message{}, false, nil
	}
	return found.Source, err == nil, err
}
