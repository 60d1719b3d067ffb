package receipts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/unmatched"
	"github.com/smsgw/smsgw/index"
)

// maxCandidates bounds the messages that are looked at under one id or handset.
const maxCandidates = 10

// diagnose gives each receipt's likely cause, as far as this journal's messages show it.
func (rt *Routes) diagnose(ctx context.Context, list []rawReceipt) (causes []unmatched.Diagnosis, err error) {
	look := loader{Routes: rt, doubted: make(map[timeline.ID]bool)}
	for _, s := range list {
		receipt := &timeline.Message{ID: endpoint.ParseID(s.ID)}
		if err := receipt.Fold(s.Log); err != nil {
			return nil, problem.Internal(ctx, rt.Log, err)
		}
		history := unmatched.History{
			Config: rt.Engine.Settings().Config, InDoubt: func(id timeline.ID) bool { return look.doubted[id] },
			WithID: func(key string) []*timeline.Message { return look.search(ctx, index.Query{CarrierID: key}) },
			ToHandset: func(number string) []*timeline.Message {
				if timeline.AddressKey(number) == "" {
					return nil
				}
				var found []*timeline.Message
				for _, q := range look.Search.EachForm(index.Query{To: number, Cursor: receipt.ID}) {
					found = append(found, look.search(ctx, q)...)
				}
				slices.SortFunc(found, func(a, b *timeline.Message) int { return cmp.Compare(b.ID, a.ID) })
				return found
			},
		}
		causes = append(causes, history.Diagnose(receipt, s.Reason))
	}
	if look.err != nil {
		return nil, problem.Internal(ctx, rt.Log, look.err)
	}
	return causes, nil
}

// An loader loads messages, and keeps its first error for the end.
type loader struct {
	*Routes
	doubted map[timeline.ID]bool
	err     error
}

// inspect returns nil for a message that has been purged meanwhile.
func (l *loader) inspect(id string) *timeline.Message {
	m, err := l.Engine.Messages.Inspect("", endpoint.ParseID(id))
	if err == nil {
		return m
	}
	if !errors.Is(err, engine.ErrNotFound) {
		l.err = cmp.Or(l.err, err)
	}
	return nil
}

func (l *loader) search(ctx context.Context, q index.Query) (found []*timeline.Message) {
	q.Limit = maxCandidates
	page, err := l.Search.Local.Search(ctx, q)
	l.err = cmp.Or(l.err, err)
	for _, shown := range page.Messages {
		if m := l.inspect(shown.ID); m != nil {
			l.doubted[m.ID] = slices.ContainsFunc(shown.Timeline, func(e index.Event) bool { return e.Event == timeline.KindInDoubt.String() })
			found = append(found, m)
		}
	}
	return found
}

// diagnoseForPeer does the same for the receipts that another node has gathered.
func (rt *Routes) diagnoseForPeer(ctx context.Context, in *struct{ RawBody []byte }) ([]unmatched.Diagnosis, error) {
	var list []rawReceipt
	if err := json.Unmarshal(in.RawBody, &list); err != nil {
		return nil, problem.Internal(ctx, rt.Log, err)
	}
	return rt.diagnose(ctx, list)
}
