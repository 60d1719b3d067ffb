package audit

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

// AuditEntry is one thing that an operator asked for.
type AuditEntry struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Operator string    `json:"operator"`
	Summary  string    `json:"summary" doc:"What was asked for, in words."`
	Filter   string    `json:"filter,omitempty" doc:"The request's parameters, such as the filter of a cancel."`
	Action   string    `json:"action" doc:"The request. Of a number it has only the last digits, so that erasure need not touch it."`
	Status   int       `json:"status,omitempty" doc:"The HTTP status of the answer. Without one, the action may have been cut short."`
	Change   string    `json:"change,omitempty" doc:"For a change to the settings: each key, from what to what, without secrets. For credit: the entry. For many messages: their count."`
}

// AuditLog is one page of it.
type AuditLog struct {
	Entries []AuditEntry `json:"entries" nullable:"false"`
	Cursor  string       `json:"cursor,omitempty" doc:"Present when there may be more."`
	peer.Partial
}

// Register adds the routes.
func (rt *Routes) Register(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-audit", Method: http.MethodGet, Path: "/v1/audit", Summary: "List what operators have done, newest first (operators only)",
	}, rt.listAudit)
}

type listInput struct {
	Q        string    `query:"q" maxLength:"255" doc:"Words that the entry must all have, in any of its fields."`
	Operator string    `query:"operator" maxLength:"255"`
	Since    time.Time `query:"since"`
	Until    time.Time `query:"until"`
	Last     string    `query:"last" maxLength:"32" doc:"No longer ago than this, such as 1h or 7d."`
	endpoint.Paging
}

func (in *listInput) wants(e AuditEntry) bool {
	has := strings.ToLower(strings.Join([]string{e.Operator, e.Summary, e.Action, e.Change}, " "))
	lacks := func(word string) bool {
		return !strings.Contains(has, LastDigits(word)) && !strings.Contains(has, word)
	}
	return (in.Operator == "" || in.Operator == e.Operator) && !slices.ContainsFunc(strings.Fields(strings.ToLower(in.Q)), lacks)
}

func (rt *Routes) listAudit(ctx context.Context, in *listInput) (*endpoint.Output[AuditLog], error) {
	cursor, cursorErr := endpoint.QueryID("cursor", in.Cursor)
	since, sinceErr := endpoint.Since(in.Since, in.Last, time.Now())
	err := cmp.Or(access.RequireOperator(ctx), cursorErr, sinceErr)
	if err != nil {
		return nil, err
	}
	var log AuditLog
	if rt.Peers.Spans() {
		var g peer.Gathered[AuditLog]
		g, err = peer.Gather[AuditLog](ctx, rt.Peers, rt.Peers.Journals(), peer.CurrentCall(ctx))
		log = mergeAudit(g, in.Limit)
		for i := range log.Entries { // a node of the first release gives no words
			e := &log.Entries[i]
			e.Summary, e.Filter = Words(e.Action)
		}
	} else if log, err = rt.listHere(ctx, in, index.Query{State: timeline.Audited, Since: since, Until: in.Until, Limit: in.Limit, Cursor: cursor}); err != nil {
		err = problem.Internal(ctx, rt.Log, err)
	}
	return &endpoint.Output[AuditLog]{Body: log}, err
}

// listHere reads until the page is full, or it has read as many records as a search may.
func (rt *Routes) listHere(ctx context.Context, in *listInput, q index.Query) (AuditLog, error) {
	var all search.Page[AuditEntry]
	for read := 0; read < local.MaxExamined && len(all.Items) < in.Limit; read += q.Limit {
		page, err := rt.Search.Local.Search(ctx, q)
		if err != nil {
			return AuditLog{}, err
		}
		for _, m := range page.Messages {
			if e := entryOf(m); in.wants(e) {
				all.Items = append(all.Items, e)
			}
		}
		q.Cursor, q.Limit = page.Cursor, index.MaxLimit
		if q.Cursor == 0 {
			break
		}
	}
	all.Cursor = uint64(q.Cursor)
	return mergePages(in.Limit, all), nil
}

func entryOf(m index.Message) AuditEntry {
	asked, last := m.Timeline[0], m.Timeline[len(m.Timeline)-1]
	e := AuditEntry{ID: m.ID, At: asked.At, Operator: asked.Account, Action: asked.Reason, Status: int(last.Status)}
	e.Summary, e.Filter = Words(e.Action)
	if len(m.Timeline) > 1 {
		e.Change = last.Reason
	}
	return e
}

func mergeAudit(g peer.Gathered[AuditLog], size int) AuditLog {
	var pages []search.Page[AuditEntry]
	for _, log := range g.Answers {
		pages = append(pages, search.Page[AuditEntry]{Items: log.Entries, Cursor: endpoint.Position(log.Cursor)})
	}
	log := mergePages(size, pages...)
	log.Incomplete = peer.NotAnswering(g.Unreachable...)
	return log
}

func mergePages(size int, pages ...search.Page[AuditEntry]) AuditLog {
	all := search.Merge(pages, size, func(e AuditEntry) uint64 { return endpoint.Position(e.ID) })
	return AuditLog{Entries: all.Items, Cursor: timeline.ID(all.Cursor).OrNone()}
}

// Result says in a word or two how the request ended.
func (e AuditEntry) Result() string {
	switch {
	case e.Status == 0:
		return "no answer recorded"
	case e.Status < http.StatusMultipleChoices:
		return "done"
	case e.Status == http.StatusForbidden:
		return "not allowed"
	case e.Status < http.StatusInternalServerError:
		return "refused"
	default:
		return "failed"
	}
}
