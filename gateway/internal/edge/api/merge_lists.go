package api

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
)

func position(id string) uint64 { return uint64(parseID(id)) }

// searchAll looks for words, which needs a scan, only once no journal has an exact match.
func (a *API) searchAll(ctx context.Context, in *SearchParameters) (Results, error) {
	c := callOf(ctx).at(searchPath).with("limit", strconv.Itoa(in.Limit)).with("cursor", in.Cursor)
	g, err := gather[Results](ctx, a, a.journals(), c)
	if err != nil {
		return Results{}, err
	}
	results := mergeResults(g, in.Limit)
	if strings.TrimSpace(in.Q) == "" || len(results.Messages) > 0 || results.Cursor != "" {
		return results, nil
	}
	scanned, err := gather[Results](ctx, a, g.from, c.with("words", "true"))
	scanned.away = append(scanned.away, g.away...)
	return mergeResults(scanned, in.Limit), err
}

func mergeResults(g gathered[Results], size int) Results {
	results := Results{Source: "elasticsearch", Partial: Partial{silence(g.away...)}}
	var pages []search.Page[index.Message]
	for i, r := range g.answers {
		// Elasticsearch gives each journal the others' messages too, but only a message's own knows how it stands now.
		current := slices.DeleteFunc(r.Messages, func(m index.Message) bool {
			owner := slices.IndexFunc(g.from, func(p party) bool { return p.journal == parseID(m.ID).Journal() })
			return owner >= 0 && owner != i
		})
		pages = append(pages, search.Page[index.Message]{Items: current, Cursor: position(r.Cursor)})
		if results.StoppedEarly = results.StoppedEarly || r.StoppedEarly; r.Source == "local" {
			results.Source = r.Source
		}
	}
	all := search.Merge(pages, size, func(m index.Message) uint64 { return position(m.ID) })
	results.Messages, results.Cursor = all.Items, timeline.ID(all.Cursor).OrNone()
	results.StoppedEarly = results.StoppedEarly && len(all.Items) < size
	return results
}

func mergeAudit(g gathered[AuditLog], size int) AuditLog {
	var pages []search.Page[AuditEntry]
	for _, log := range g.answers {
		pages = append(pages, search.Page[AuditEntry]{Items: log.Entries, Cursor: position(log.Cursor)})
	}
	all := search.Merge(pages, size, func(e AuditEntry) uint64 { return position(e.ID) })
	return AuditLog{all.Items, timeline.ID(all.Cursor).OrNone(), Partial{silence(g.away...)}}
}

func (a *API) mergeBinds(g gathered[Binds], size int) Binds {
	var pages []search.Page[capture.Connection]
	for _, list := range g.answers {
		cursor, _ := strconv.ParseUint(list.Cursor, 10, 64) // none gives zero
		pages = append(pages, search.Page[capture.Connection]{Items: list.Binds, Cursor: cursor})
	}
	list := bindsOn(search.Merge(pages, size, a.bindPosition))
	list.Incomplete = silence(g.away...)
	return list
}
