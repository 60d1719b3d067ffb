package find

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
)

// SearchParameters are those of a search.
type SearchParameters struct {
	Filters
	endpoint.Paging
}

// Results is one page of a search.
type Results struct {
	Messages     []index.Message `json:"messages" nullable:"false"`
	Cursor       string          `json:"cursor,omitempty" doc:"Present when there may be more. Repeat the search with it."`
	StoppedEarly bool            `json:"stopped_early,omitempty" doc:"The search reached its bound on work before the page was full."`
	TextsSince   time.Time       `json:"texts_since,omitzero" doc:"Present if the words of q were looked for only in the texts since this time. The filter text can go further back."`
	TextsHidden  bool            `json:"texts_hidden,omitempty" doc:"The words of q were not looked for, because this login has hide_text."`
	Source       string          `json:"source" enum:"local,elasticsearch"`
	peer.Partial
}

func (rt *Routes) searchMessages(ctx context.Context, in *SearchParameters) (*endpoint.Output[Results], error) {
	results, err := rt.search(ctx, in)
	return &endpoint.Output[Results]{Body: results}, err
}

// search looks for the words of q in a second round, because that needs a scan.
func (rt *Routes) search(ctx context.Context, in *SearchParameters) (Results, error) {
	exact, err := rt.searchAll(ctx, in, false)
	typed := strings.TrimSpace(in.Q)
	identified := slices.ContainsFunc(exact.Messages, func(m index.Message) bool { return search.Identifies(typed, &m) })
	if err != nil || identified || index.Words(typed) == nil {
		return exact, err
	}
	if access.HidesText(ctx) {
		exact.TextsHidden = true
		return exact, nil
	}
	inText, err := rt.searchAll(ctx, in, true)
	return addTexts(exact, inText, search.IsIdentifier(typed), in.Limit), err
}

// addTexts joins the two rounds. A scan that has stopped early holds back no older exact match,
// and does not keep a search for a number or an id from saying that there is none.
func addTexts(exact, inText Results, identifier bool, size int) Results {
	scanned := endpoint.Position(inText.Cursor)
	goesOn := inText.StoppedEarly && (identifier || len(exact.Messages) > 0)
	if goesOn {
		inText.Cursor, inText.StoppedEarly = "", false
	}
	all := mergePages(size, exact, inText)
	if goesOn && scanned > endpoint.Position(all.Cursor) {
		all.TextsSince = timeline.ID(scanned).Time().UTC()
	}
	return all
}

// searchAll makes one round, in every journal.
func (rt *Routes) searchAll(ctx context.Context, in *SearchParameters, words bool) (Results, error) {
	if !rt.Peers.Spans() {
		return rt.searchHere(ctx, in, words)
	}
	c := peer.CurrentCall(ctx).At(searchPath).With("limit", strconv.Itoa(in.Limit)).With("cursor", in.Cursor).With("words", strconv.FormatBool(words))
	g, err := peer.Gather[Results](ctx, rt.Peers, rt.Peers.Journals(), c.Without("timeout"))
	if err != nil {
		return Results{}, err
	}
	return mergeResults(g, in.Limit), nil
}

func mergeResults(g peer.Gathered[Results], size int) Results {
	for i, r := range g.Answers {
		// Elasticsearch gives each journal the others' messages too, but only a message's own knows how it stands now.
		g.Answers[i].Messages = slices.DeleteFunc(r.Messages, func(m index.Message) bool {
			owner := slices.IndexFunc(g.From, func(p peer.Target) bool { return p.Journal == endpoint.ParseID(m.ID).Journal() })
			return owner >= 0 && owner != i
		})
	}
	results := mergePages(size, g.Answers...)
	results.Incomplete = peer.NotAnswering(g.Unreachable...)
	return results
}

func (rt *Routes) searchHere(ctx context.Context, in *SearchParameters, words bool) (Results, error) {
	c, err := in.Criteria(ctx)
	c.Limit = in.Limit
	if err == nil {
		c.Cursor, err = endpoint.QueryID("cursor", in.Cursor)
	}
	if err != nil {
		return Results{}, err
	}
	queries := c.Exact()
	if words && !access.HidesText(ctx) {
		queries = c.InText()
	}
	found, err := rt.Search.Search(ctx, queries...)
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

func mergePages(size int, each ...Results) Results {
	results := Results{Source: "elasticsearch"}
	var pages []search.Page[index.Message]
	for _, r := range each {
		pages = append(pages, search.Page[index.Message]{Items: r.Messages, Cursor: endpoint.Position(r.Cursor)})
		results.StoppedEarly = results.StoppedEarly || r.StoppedEarly
		results.Incomplete = cmp.Or(results.Incomplete, r.Incomplete)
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
