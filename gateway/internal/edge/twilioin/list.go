package twilioin

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/index"
)

const (
	// maxSkipped is how far into a list a page can be found by its number alone, without a token.
	maxSkipped = 5000
	maxPage    = 1_000_000
	maxAddress = 64
	// tokenPrefix comes before the sid of the last message of the page before.
	tokenPrefix = "PA"
)

// A listing is a request for a page.
type listing struct {
	filters    url.Values // as they were given, for the links
	search     url.Values // the same, for the JSON API
	page, size int
	cursor     timeline.ID // zero without a token
}

func (e *Edge) list(w http.ResponseWriter, r *http.Request, a *config.Account) *twilio.Error {
	l, failure := readListing(r.URL.RawQuery)
	if failure != nil {
		return failure
	}
	found, failure := e.findPage(r, l)
	if failure != nil {
		return failure
	}
	page := l.links(twilio.MessagesPath(a.Twilio.SID), len(found.Messages), cursorOf(found))
	for i := range found.Messages {
		page.Messages = append(page.Messages, e.describe(a, &found.Messages[i]))
	}
	writeJSON(w, http.StatusOK, page)
	return nil
}

func (e *Edge) findPage(r *http.Request, l listing) (find.Results, *twilio.Error) {
	cursor, skip := l.cursor, 0
	if cursor == 0 {
		skip = l.page * l.size
	}
	for skip > 0 {
		passed, failure := e.search(r, l.search, cursor, min(skip, index.MaxLimit))
		cursor = cursorOf(passed)
		if failure != nil || cursor == 0 {
			return find.Results{}, failure
		}
		skip -= len(passed.Messages)
	}
	return e.search(r, l.search, cursor, l.size)
}

// search fails if part of a cluster is away, since a page has no room to say that it is incomplete.
func (e *Edge) search(r *http.Request, filters url.Values, cursor timeline.ID, limit int) (find.Results, *twilio.Error) {
	query := maps.Clone(filters)
	query.Set("limit", strconv.Itoa(limit))
	if cursor != 0 {
		query.Set("cursor", cursor.String())
	}
	found, failure := ask[find.Results](e, r, http.MethodGet, "/v1/messages?"+query.Encode())
	if found.Incomplete != "" {
		failure = twilio.Errorf(twilio.Unavailable, "The list would be incomplete, because %s; try again shortly.", found.Incomplete)
	}
	return found, failure
}

func cursorOf(found find.Results) timeline.ID {
	id, _, _ := timeline.ParseID(found.Cursor)
	return id
}

func readListing(rawQuery string) (listing, *twilio.Error) {
	l := listing{filters: make(url.Values), search: make(url.Values)}
	query, err := url.ParseQuery(rawQuery)
	if err != nil { // a filter that was dropped would match everything
		return l, twilio.Errorf(twilio.InvalidParameter, "The query cannot be read: %.200v.", err)
	}
	l.size, err = strconv.Atoi(cmp.Or(query.Get("PageSize"), strconv.Itoa(index.DefaultLimit)))
	if err != nil || l.size < 1 {
		return l, twilio.Errorf(twilio.InvalidParameter, "PageSize must be a number from 1 to %d.", index.MaxLimit)
	}
	l.size = min(l.size, index.MaxLimit)
	l.page, err = strconv.Atoi(cmp.Or(query.Get("Page"), "0"))
	if err != nil || l.page < 0 || l.page > maxPage {
		return l, twilio.Errorf(twilio.InvalidParameter, "Page must be a number from 0 to %d.", maxPage)
	}
	if token := query.Get("PageToken"); token != "" {
		var ours bool
		if l.cursor, _, ours = timeline.ParseID(strings.TrimPrefix(token, tokenPrefix)); !ours {
			return l, twilio.Errorf(twilio.InvalidParameter, "PageToken is not one that this gateway gave.")
		}
	} else if l.page*l.size > maxSkipped {
		return l, twilio.Errorf(twilio.InvalidParameter, "A page past the first %d messages needs its PageToken; follow next_page_uri.", maxSkipped)
	}
	for _, name := range [...]string{"To", "From"} {
		if value := query.Get(name); len(value) > maxAddress {
			return l, twilio.Errorf(twilio.InvalidParameter, "%s is longer than any number or name.", name)
		} else if value != "" {
			l.filters.Set(name, value)
			l.search.Set(strings.ToLower(name), value)
		}
	}
	return l, l.readDates(query)
}

// readDates reads DateSent, and DateSent> and DateSent<, which both include their own day or second.
func (l *listing) readDates(query url.Values) *twilio.Error {
	var since time.Time
	until := time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC) // a later one cannot be written
	for _, name := range [...]string{"DateSent", "DateSent>", "DateSent<"} {
		value := query.Get(name)
		if value == "" {
			continue
		}
		l.filters.Set(name, value)
		begins, ends, ok := readSpan(value, name == "DateSent")
		if !ok {
			return twilio.Errorf(twilio.InvalidParameter, "%s must be a date such as 2027-01-15, or a time such as 2027-01-15T08:00:00Z.", name)
		}
		if name != "DateSent<" && begins.After(since) {
			since = begins
			l.search.Set("since", since.Format(time.RFC3339))
		}
		if name != "DateSent>" && ends.Before(until) {
			until = ends
			l.search.Set("until", until.Format(time.RFC3339))
		}
	}
	return nil
}

// readSpan returns the UTC day of a date. For a time it returns the second or, if asked, the day.
func readSpan(value string, wholeDay bool) (begins, ends time.Time, ok bool) {
	const day = 24 * time.Hour
	if date, err := time.Parse(time.DateOnly, value); err == nil {
		return date, date.Add(day), true
	}
	length := time.Second
	if wholeDay {
		length = day
	}
	at, ok := twilio.ParseTime(value)
	begins = at.UTC().Truncate(length)
	return begins, begins.Add(length), ok
}

// links returns a page without its messages. next is zero if it is the last.
func (l listing) links(path string, count int, next timeline.ID) twilio.Page {
	link := func(page int, cursor timeline.ID) string {
		query := maps.Clone(l.filters)
		query.Set("PageSize", strconv.Itoa(l.size))
		query.Set("Page", strconv.Itoa(page))
		if cursor != 0 {
			query.Set("PageToken", tokenPrefix+cursor.SID())
		}
		return path + "?" + query.Encode()
	}
	start := l.page * l.size
	p := twilio.Page{
		Messages: make([]twilio.Message, 0, count), Page: l.page, PageSize: l.size, Start: start, End: start + max(count-1, 0),
		URI: link(l.page, l.cursor), First: link(0, 0),
	}
	if l.page > 0 && start-l.size <= maxSkipped {
		p.Previous = new(link(l.page-1, 0))
	}
	if next != 0 {
		p.Next = new(link(min(l.page+1, maxPage), next))
	}
	return p
}
