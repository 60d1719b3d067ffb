package find

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
)

// Filters select messages. All that are given must match.
type Filters struct {
	To        string    `query:"to" maxLength:"255" doc:"The recipient, as typed."`
	From      string    `query:"from" maxLength:"255" doc:"The sender, as typed."`
	CarrierID string    `query:"carrier_id" maxLength:"255" doc:"The id that the carrier gave to any part."`
	Reference string    `query:"reference" maxLength:"255" doc:"The application's own reference."`
	State     string    `query:"state" maxLength:"32"`
	Error     string    `query:"error" maxLength:"64" doc:"The carrier's error code."`
	Code      string    `query:"code" maxLength:"64" doc:"The code of a refusal, such as opted_out or cap_reached."`
	Direction string    `query:"direction" enum:"outbound,inbound,receipt"`
	Carrier   string    `query:"carrier" maxLength:"64"`
	Group     string    `query:"group"`
	ReplyTo   string    `query:"reply_to"`
	Since     time.Time `query:"since" doc:"Accepted at or after this time."`
	Until     time.Time `query:"until" doc:"Accepted before this time."`
	access.AccountParameter
}

// SearchParameters are those of a search.
type SearchParameters struct {
	Q string `query:"q" maxLength:"255" doc:"A number, a sender, our id, a carrier's id or a reference; failing those, words of the text."`
	Filters
	endpoint.Paging
}

// Results is one page of a search.
type Results struct {
	Messages     []index.Message `json:"messages" nullable:"false"`
	Cursor       string          `json:"cursor,omitempty" doc:"Present when there may be more. Repeat the search with it."`
	StoppedEarly bool            `json:"stopped_early,omitempty" doc:"The search reached its bound on work before the page was full."`
	Source       string          `json:"source" enum:"local,elasticsearch"`
	peer.Partial
}

// Query keeps an account to its own messages.
func (f *Filters) Query(ctx context.Context) (q index.Query, err error) {
	q = index.Query{
		To: strings.TrimSpace(f.To), From: strings.TrimSpace(f.From), CarrierID: strings.TrimSpace(f.CarrierID), Reference: f.Reference,
		Error: strings.TrimSpace(f.Error), Direction: f.Direction, Carrier: f.Carrier, Since: f.Since, Until: f.Until,
	}
	q.Code = strings.ToLower(strings.TrimSpace(f.Code))
	if q.Code != "" && !slices.Contains(refusal.Codes(), refusal.Code(q.Code)) {
		return q, problem.Invalid("query.code", fmt.Sprintf("use one of %v", refusal.Codes()))
	}
	var ok bool
	q.State, ok = timeline.ParseState(strings.ToLower(strings.TrimSpace(f.State)))
	if f.State != "" && (!ok || q.State == timeline.Enroute || q.State == timeline.Accepted || q.State >= timeline.Closed) {
		return q, problem.Invalid("query.state", "use scheduled, queued, sent, received, delivered, undeliverable, expired, rejected, "+
			"deleted, unknown, cancelled, refused, or for receipts without a message parked, matched or unmatched")
	}
	if q.Group, err = endpoint.QueryID("group", f.Group); err != nil {
		return q, err
	}
	if q.ReplyTo, err = endpoint.QueryID("reply_to", f.ReplyTo); err != nil {
		return q, err
	}
	q.Account, err = access.Account(ctx, f.Account)
	return q, err
}

func (rt *Routes) searchMessages(ctx context.Context, in *SearchParameters) (*endpoint.Output[Results], error) {
	results, err := rt.search(ctx, in)
	return &endpoint.Output[Results]{Body: results}, err
}

func (rt *Routes) search(ctx context.Context, in *SearchParameters) (Results, error) {
	if rt.Peers.Spans() {
		return rt.searchAll(ctx, in)
	}
	return rt.searchHere(ctx, in, true)
}

func (rt *Routes) searchHere(ctx context.Context, in *SearchParameters, words bool) (Results, error) {
	q, err := in.Query(ctx)
	q.Limit = in.Limit
	if err == nil {
		q.Cursor, err = endpoint.QueryID("cursor", in.Cursor)
	}
	if err != nil {
		return Results{}, err
	}
	// A search would tell a hidden text or a hidden id, one guess at a time.
	among := search.Among{Words: words && !access.HidesText(ctx), CarrierIDs: !access.HidesCarriers(ctx)}
	found, err := rt.Search.Box(ctx, q, strings.TrimSpace(in.Q), among)
	if err != nil {
		return Results{}, problem.Internal(ctx, rt.Log, err)
	}
	results := Results{Messages: append([]index.Message{}, found.Messages...), Cursor: found.Cursor.OrNone(), StoppedEarly: found.StoppedEarly, Source: found.Source}
	for i := range results.Messages {
		hideCost(ctx, &results.Messages[i])
		if access.HidesText(ctx) {
			results.Messages[i].DropText()
		}
	}
	return results, nil
}

// searchAll looks for words, which needs a scan, only once no journal has an exact match.
func (rt *Routes) searchAll(ctx context.Context, in *SearchParameters) (Results, error) {
	c := peer.CurrentCall(ctx).At(searchPath).With("limit", strconv.Itoa(in.Limit)).With("cursor", in.Cursor)
	g, err := peer.Gather[Results](ctx, rt.Peers, rt.Peers.Journals(), c)
	if err != nil {
		return Results{}, err
	}
	results := mergeResults(g, in.Limit)
	if strings.TrimSpace(in.Q) == "" || len(results.Messages) > 0 || results.Cursor != "" {
		return results, nil
	}
	scanned, err := peer.Gather[Results](ctx, rt.Peers, g.From, c.With("words", "true"))
	scanned.Unreachable = append(scanned.Unreachable, g.Unreachable...)
	return mergeResults(scanned, in.Limit), err
}

func mergeResults(g peer.Gathered[Results], size int) Results {
	results := Results{Source: "elasticsearch", Partial: peer.Partial{Incomplete: peer.NotAnswering(g.Unreachable...)}}
	var pages []search.Page[index.Message]
	for i, r := range g.Answers {
		// Elasticsearch gives each journal the others' messages too, but only a message's own knows how it stands now.
		current := slices.DeleteFunc(r.Messages, func(m index.Message) bool {
			owner := slices.IndexFunc(g.From, func(p peer.Target) bool { return p.Journal == endpoint.ParseID(m.ID).Journal() })
			return owner >= 0 && owner != i
		})
		pages = append(pages, search.Page[index.Message]{Items: current, Cursor: endpoint.Position(r.Cursor)})
		results.StoppedEarly = results.StoppedEarly || r.StoppedEarly
		if r.Source == "local" {
			results.Source = r.Source
		}
	}
	all := search.Merge(pages, size, func(m index.Message) uint64 { return endpoint.Position(m.ID) })
	results.Messages = all.Items
	results.Cursor = timeline.ID(all.Cursor).OrNone()
	results.StoppedEarly = results.StoppedEarly && len(all.Items) < size
	return results
}
