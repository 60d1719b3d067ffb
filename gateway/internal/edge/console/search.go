package console

import (
	"net/url"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/index"
)

// countWithin is how long a page waits for the count of its matches.
const countWithin = "300ms"

type searchPage struct {
	find.Results
	Total    find.MessageCount
	Fault    string
	Filters  []filter
	Emptying []filter // of those, each without which something would match
	CSV      string
	Cancel   string
	Older    string // the search of the texts that were left out
	Status   monitor.Status
}

func search(v *visit) error {
	var p searchPage
	query, err := v.filters()
	if err == nil {
		err = p.find(v, query)
	}
	var status int
	if status, p.Fault, err = mistyped(err); err != nil {
		return err
	}
	if id, _, isID := timeline.ParseID(query.Get("q")); isID && len(p.Messages) == 1 && p.Messages[0].ID == id.String() {
		return v.redirect("/messages/" + id.String())
	}
	if p.Status, err = v.status(); err != nil {
		return err
	}
	return renderAs(v, status, "search", p)
}

func (p *searchPage) find(v *visit, query url.Values) (err error) {
	p.Filters = v.describeFilters(query)
	p.CSV = address("/download/v1/messages.csv", query)
	cursor := v.Param("cursor")
	if p.Results, err = get[find.Results](v, "/v1/messages", with(query, "cursor", cursor)); err != nil {
		return err
	}
	if slices.ContainsFunc(p.Messages, func(m index.Message) bool { return m.Direction == "outbound" && m.Owner == "gateway" }) {
		p.Cancel = address("/act", query)
	}
	if !p.TextsSince.IsZero() {
		inText := with(with(query, "q", ""), "text", query.Get("q")+" "+query.Get("text"))
		p.Older = address("/messages", with(inText, "until", p.TextsSince.Add(time.Millisecond).Format(time.RFC3339Nano)))
	}
	p.Total = find.MessageCount{Count: len(p.Messages), More: p.Cursor != "" || cursor != "" || p.Incomplete != "" || p.Older != ""}
	switch {
	case p.StoppedEarly || len(query) == 0:
	case p.Cursor != "" || cursor != "":
		p.Total, err = get[find.MessageCount](v, "/v1/messages/count", with(query, "timeout", countWithin))
	case len(p.Messages) == 0 && len(query) > 1:
		p.Emptying, err = emptying(v, query, p.Filters)
	}
	return err
}

// emptying tries a search that has found nothing without each of its filters in turn.
func emptying(v *visit, query url.Values, filters []filter) (all []filter, err error) {
	for _, f := range filters {
		rest, err := get[find.Results](v, "/v1/messages", with(with(query, f.Parameter, ""), "limit", "1"))
		if err != nil {
			return nil, err
		}
		if len(rest.Messages) > 0 {
			all = append(all, f)
		}
	}
	return all, nil
}
