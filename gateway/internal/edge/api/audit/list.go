package audit

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
)

// AuditEntry is one thing that an operator asked for.
type AuditEntry struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Operator string    `json:"operator"`
	Action   string    `json:"action" doc:"The request. Of a number it has only the last digits, so that erasure need not touch it."`
	Status   int       `json:"status,omitempty" doc:"The HTTP status of the answer. Without one, the action may have been cut short."`
	Change   string    `json:"change,omitempty" doc:"For a change to the settings: each key, from what to what, without secrets. For credit: the entry."`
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

func (rt *Routes) listAudit(ctx context.Context, in *struct{ endpoint.Paging }) (*endpoint.Output[AuditLog], error) {
	cursor, err := endpoint.QueryID("cursor", in.Cursor)
	if err = cmp.Or(access.RequireOperator(ctx), err); err != nil {
		return nil, err
	}
	if rt.Peers.Spans() {
		g, err := peer.Gather[AuditLog](ctx, rt.Peers, rt.Peers.Journals(), peer.CurrentCall(ctx))
		return &endpoint.Output[AuditLog]{Body: mergeAudit(g, in.Limit)}, err
	}
	page, err := rt.Search.Local.Search(ctx, index.Query{State: timeline.Audited, Limit: in.Limit, Cursor: cursor})
	if err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	log := AuditLog{Entries: []AuditEntry{}, Cursor: page.Cursor.OrNone()}
	for _, m := range page.Messages {
		asked := m.Timeline[0]
		last := m.Timeline[len(m.Timeline)-1]
		entry := AuditEntry{ID: m.ID, At: asked.At, Operator: asked.Account, Action: asked.Reason, Status: int(last.Status)}
		if len(m.Timeline) > 1 {
			entry.Change = last.Reason
		}
		log.Entries = append(log.Entries, entry)
	}
	return &endpoint.Output[AuditLog]{Body: log}, nil
}

func mergeAudit(g peer.Gathered[AuditLog], size int) AuditLog {
	var pages []search.Page[AuditEntry]
	for _, log := range g.Answers {
		pages = append(pages, search.Page[AuditEntry]{Items: log.Entries, Cursor: endpoint.Position(log.Cursor)})
	}
	all := search.Merge(pages, size, func(e AuditEntry) uint64 { return endpoint.Position(e.ID) })
	return AuditLog{Entries: all.Items, Cursor: timeline.ID(all.Cursor).OrNone(), Partial: peer.Partial{Incomplete: peer.NotAnswering(g.Unreachable...)}}
}
