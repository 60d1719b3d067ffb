package index_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

const handset, another, sender = "447700900123", "447700900456", "15555550100"

// Message n is accepted 5n hours after this, so the set spans several days' indices.
var start = time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC)

func at(n int) time.Time   { return start.Add(time.Duration(n) * 5 * time.Hour) }
func id(n int) timeline.ID { return timeline.FirstID(timeline.At(at(n))) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func decode(contents []timeline.Content) (string, []byte) { return string(contents[0].Data), nil }

func envelope(account, from, to string) *timeline.Envelope {
	return &timeline.Envelope{Account: account, From: timeline.Address{Addr: from}, To: timeline.Address{Addr: to}, Content: timeline.Content{Data: []byte("Grüße \"<b>\"\n")}}
}

// A record is a message's events.
type record []timeline.Event

// outbound is accepted and, with a carrier, sent in one part for each id. Any state comes in receipts.
func outbound(e *timeline.Envelope, carrier string, state timeline.State, carrierIDs ...string) record {
	r := record{{Kind: timeline.KindAccepted, Envelope: e}}
	if carrier != "" {
		r = append(r, timeline.Event{Kind: timeline.KindAssigned, Carrier: carrier, Plan: timeline.Plan{Parts: len(carrierIDs)}})
	}
	for part, carrierID := range carrierIDs {
		r = append(r, timeline.Event{Kind: timeline.KindDispatched, Part: part}, timeline.Event{Kind: timeline.KindSent, Part: part, CarrierID: carrierID})
		if state != 0 {
			r = append(r, timeline.Event{Kind: timeline.KindReceipt, Part: part, State: state, Error: "001"})
		}
	}
	return r
}

func (r record) log(n int) (log []byte) {
	for _, e := range r {
		e.At = timeline.At(at(n))
		log = e.Append(log, id(n))
	}
	return log
}

func (r record) describe(t testing.TB, n int) index.Message {
	m, err := index.Describe(id(n), r.log(n), decode)
	must(t, err)
	return m
}

func records() []record {
	first, second, reply := envelope("app", sender, handset), envelope("app", sender, another), envelope("", handset, sender)
	first.Group, second.Group, second.ClientReference = id(3), id(3), "Order 7"
	parked := timeline.Event{Kind: timeline.KindParked, Envelope: envelope("", sender, handset), Carrier: "acme", TextID: "a1"}
	return []record{
		0: outbound(envelope("app", sender, handset), "acme", timeline.Delivered, "00A1"),
		1: outbound(envelope("other", "My Shop", handset), "zeta", timeline.Undeliverable, "a1"),
		2: outbound(envelope("app", sender, another), "acme", 0, "b1", `x" OR *`),
		3: outbound(first, "", 0),
		4: outbound(second, "", 0),
		5: {{Kind: timeline.KindReceived, Envelope: reply, Carrier: "acme"}, {Kind: timeline.KindRouted, Name: "app", Other: id(0)}},
		6: {{Kind: timeline.KindRefused, Envelope: envelope("other", sender, handset+"4"), Status: 11, Refusal: "opted_out"}},
		7: {parked, {Kind: timeline.KindMatched, Other: id(0)}},
		8: {parked, {Kind: timeline.KindClosed, State: timeline.Unmatched}},
	}
}

// contract is what every back end must do, given the records.
func contract(t *testing.T, backEnd index.Searcher) {
	type query = index.Query
	for name, c := range map[string]struct {
		query query
		want  []int
	}{
		"all but matched receipts":    {query{}, []int{8, 6, 5, 4, 3, 2, 1, 0}},
		"account":                     {query{Account: "other"}, []int{6, 1}},
		"account in another case":     {query{Account: "APP"}, nil},
		"recipient as typed":          {query{To: "+44 (0)7700 900-123"}, []int{8, 3, 1, 0}},
		"start of a recipient":        {query{To: "4477"}, nil},
		"sender with 00":              {query{From: "0044-7700-900123"}, []int{5}},
		"sender's name":               {query{From: "my shop"}, []int{1}},
		"carrier":                     {query{Carrier: "acme"}, []int{8, 5, 2, 0}},
		"carrier id in any form":      {query{CarrierID: "0A1"}, []int{8, 1, 0}},
		"query syntax is text":        {query{CarrierID: `x" OR *`}, []int{2}},
		"wildcard is text":            {query{From: "*"}, nil},
		"delivered":                   {query{State: timeline.Delivered}, []int{0}},
		"queued":                      {query{State: timeline.Queued}, []int{4, 3}},
		"matched":                     {query{State: timeline.Matched}, []int{7}},
		"group":                       {query{Group: id(3)}, []int{4, 3}},
		"group of one":                {query{Group: id(2)}, []int{2}},
		"member is no group":          {query{Group: id(4)}, nil},
		"reference":                   {query{Reference: "Order 7"}, []int{4}},
		"reference is exact":          {query{Reference: "order"}, nil},
		"one id":                      {query{ID: id(2)}, []int{2}},
		"refusal code":                {query{Code: "opted_out"}, []int{6}},
		"another refusal code":        {query{Code: "cap_reached"}, nil},
		"direction":                   {query{Direction: "inbound"}, []int{5}},
		"error without zeros":         {query{Error: "1"}, []int{1, 0}},
		"words in any order and case": {query{Words: index.Words("b, GRÜßE"), Account: "other"}, []int{6, 1}},
		"every word must be there":    {query{Words: index.Words("b grü")}, nil},
		"replies":                     {query{ReplyTo: id(0)}, []int{5}},
		"until is excluded":           {query{Since: at(2), Until: at(5)}, []int{4, 3, 2}},
		"backward range":              {query{Since: at(5), Until: at(2)}, nil},
		"before there were ids":       {query{Until: time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC)}, nil},
		"every field must match":      {query{Account: "app", To: handset, CarrierID: "a1"}, []int{0}},
	} {
		var want []index.Message
		for _, n := range c.want {
			want = append(want, records()[n].describe(t, n))
		}
		for _, c.query.Limit = range []int{0, 1, 2, 3} {
			if got := pages(t, backEnd, c.query); !reflect.DeepEqual(got, want) {
				t.Errorf("%s, in pages of %d:\n got %+v\nwant %+v", name, c.query.Limit, got, want)
			}
		}
	}
}

// pages follows a search to its end. Only the last page may be short, and it is never an empty one after a cursor.
func pages(t *testing.T, backEnd index.Searcher, q index.Query) (all []index.Message) {
	t.Helper()
	for {
		page, err := backEnd.Search(t.Context(), q)
		must(t, err)
		if n := len(page.Messages); n > q.PageSize() || (page.Cursor != 0 && n < q.PageSize()) || (q.Cursor != 0 && n == 0) {
			t.Fatalf("%+v gives %d messages and cursor %v", q, n, page.Cursor)
		}
		if all, q.Cursor = slices.Concat(all, page.Messages), page.Cursor; q.Cursor == 0 {
			return all
		}
	}
}
