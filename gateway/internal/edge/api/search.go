package api

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// Bounds on an export. Past either it ends with a row that says how to go on.
const (
	maxExportRows = 1_000_000
	maxExportTime = 5 * time.Minute
)

func (a *API) addSearch(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "search-messages", Method: http.MethodGet, Path: "/v1/messages", Summary: "Search messages, newest first",
	}, a.searchMessages)
	huma.Register(api, huma.Operation{
		OperationID: "export-messages", Method: http.MethodGet, Path: "/v1/messages.csv", Summary: "Export all results of a search as CSV",
	}, a.exportMessages)
}

// Filters select messages. All that are given must match.
type Filters struct {
	To        string    `query:"to" maxLength:"255" doc:"The recipient, as typed."`
	From      string    `query:"from" maxLength:"255" doc:"The sender, as typed."`
	CarrierID string    `query:"carrier_id" maxLength:"255" doc:"The id that the carrier gave to any part."`
	Reference string    `query:"reference" maxLength:"255" doc:"The application's own reference."`
	State     string    `query:"state" maxLength:"32"`
	Error     string    `query:"error" maxLength:"64" doc:"The carrier's error code."`
	Direction string    `query:"direction" enum:"outbound,inbound,receipt"`
	Carrier   string    `query:"carrier" maxLength:"64"`
	Group     string    `query:"group"`
	ReplyTo   string    `query:"reply_to"`
	Since     time.Time `query:"since" doc:"Accepted at or after this time."`
	Until     time.Time `query:"until" doc:"Accepted before this time."`
	AccountParameter
}

// Paging are the parameters of a list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
	Cursor string `query:"cursor" doc:"From the page before."`
}

// SearchParameters are those of a search.
type SearchParameters struct {
	Q string `query:"q" maxLength:"255" doc:"A number, a sender, our id, a carrier's id or a reference; failing those, words of the text."`
	Filters
	Paging
}

// Results is one page of a search.
type Results struct {
	Messages     []index.Message `json:"messages" nullable:"false"`
	Cursor       string          `json:"cursor,omitempty" doc:"Present when there may be more. Repeat the search with it."`
	StoppedEarly bool            `json:"stopped_early,omitempty" doc:"The search reached its bound on work before the page was full."`
	Source       string          `json:"source" enum:"local,elasticsearch"`
	Partial
}

func readID(name, typed string) (timeline.ID, error) {
	id := parseID(typed)
	if id == 0 && typed != "" {
		return 0, invalid("query."+name, "this is not an id that the gateway gave")
	}
	return id, nil
}

// query keeps an account to its own messages.
func (f *Filters) query(ctx context.Context) (q index.Query, err error) {
	q = index.Query{
		To: strings.TrimSpace(f.To), From: strings.TrimSpace(f.From), CarrierID: strings.TrimSpace(f.CarrierID), Reference: f.Reference,
		Error: strings.TrimSpace(f.Error), Direction: f.Direction, Carrier: f.Carrier, Since: f.Since, Until: f.Until,
	}
	var ok bool
	q.State, ok = timeline.ParseState(strings.ToLower(strings.TrimSpace(f.State)))
	if f.State != "" && (!ok || q.State == timeline.Enroute || q.State == timeline.Accepted || q.State >= timeline.Closed) {
		return q, invalid("query.state", "use scheduled, queued, sent, received, delivered, undeliverable, expired, rejected, "+
			"deleted, unknown, cancelled, refused, or for receipts without a message parked, matched or unmatched")
	}
	if q.Group, err = readID("group", f.Group); err != nil {
		return q, err
	}
	if q.ReplyTo, err = readID("reply_to", f.ReplyTo); err != nil {
		return q, err
	}
	q.Account, err = within(ctx, f.Account)
	return q, err
}

func (a *API) search(ctx context.Context, in *SearchParameters) (Results, error) {
	if a.spans() {
		return a.searchAll(ctx, in)
	}
	return a.searchHere(ctx, in, true)
}

func (a *API) searchHere(ctx context.Context, in *SearchParameters, words bool) (Results, error) {
	q, err := in.query(ctx)
	if q.Limit = in.Limit; err == nil {
		q.Cursor, err = readID("cursor", in.Cursor)
	}
	if err != nil {
		return Results{}, err
	}
	// A search for words would tell a hidden text, one guess at a time.
	found, err := a.Search.Box(ctx, q, strings.TrimSpace(in.Q), words && !hidesText(ctx))
	if err != nil {
		return Results{}, a.internal(ctx, err)
	}
	results := Results{append([]index.Message{}, found.Messages...), found.Cursor.OrNone(), found.StoppedEarly, found.Source, Partial{}}
	for i := range results.Messages {
		if hidesText(ctx) {
			results.Messages[i].DropText()
		}
	}
	return results, nil
}

func (a *API) searchMessages(ctx context.Context, in *SearchParameters) (*struct{ Body Results }, error) {
	results, err := a.search(ctx, in)
	return &struct{ Body Results }{results}, err
}

func (a *API) exportMessages(ctx context.Context, in *SearchParameters) (*huma.StreamResponse, error) {
	in.Limit = index.MaxLimit
	next := func() (Results, error) { // a file is passed on, and would be taken for whole
		page, err := a.search(ctx, in)
		if err == nil && page.Incomplete != "" {
			err = unavailable(page.Incomplete + ", and an export needs every journal; try again shortly")
		}
		return page, err
	}
	page, err := next()
	if err != nil {
		return nil, err
	}
	return csvResponse("messages.csv", func(write func(...string) error) error {
		err := write("id", "direction", "account", "from", "to", "state", "error", "parts", "carrier", "carrier_ids", "reference", "accepted_at", "final_at", "text")
		for rows, began := 0, time.Now(); err == nil; page, err = next() {
			for _, m := range page.Messages {
				if err := write(m.ID, m.Direction, m.Account, m.From, m.To, m.State, m.Error, strconv.Itoa(len(m.Parts)), m.Carrier,
					strings.Join(m.CarrierIDs, " "), m.Reference, stamp(m.AcceptedAt), stamp(m.FinalAt), m.Text); err != nil {
					return err
				}
			}
			if rows, in.Cursor = rows+len(page.Messages), page.Cursor; in.Cursor == "" {
				break
			} else if rows >= maxExportRows || time.Since(began) > maxExportTime {
				return errors.New("the export reached its limit; go on with cursor " + in.Cursor)
			}
		}
		return err
	}), nil
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2006-01-02T15:04:05.000Z07:00")
}
