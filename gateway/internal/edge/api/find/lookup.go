package find

import (
	"context"
	"log/slog"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
)

// A Lookup reads one journal's messages for any route. Its errors are answers for the caller.
type Lookup struct {
	Engine *engine.Engine
	Search *search.Service
	Log    *slog.Logger
}

// Get does not let an account tell another's message from none.
func (l *Lookup) Get(ctx context.Context, typed string) (index.Message, error) {
	account, err := access.Scope(ctx)
	if err != nil {
		return index.Message{}, err
	}
	if id := endpoint.ParseID(typed); id != 0 {
		m, found, err := l.Search.Get(ctx, id)
		if err == nil {
			err = l.quoteReplies(ctx, &m)
		}
		if err != nil {
			return index.Message{}, problem.Internal(ctx, l.Log, err)
		}
		if found && (account == "" || m.Account == account) {
			hideCost(ctx, &m)
			return m, l.explain(ctx, id, &m)
		}
	}
	return index.Message{}, errNoMessage()
}

// hideCost keeps what the carriers charge from anybody but an operator.
func hideCost(ctx context.Context, m *index.Message) {
	if access.User(ctx).Operator == nil {
		m.DropCost()
	}
}

func errNoMessage() error { return huma.Error404NotFound("there is no message with this id") }

// quoteReplies adds the text of a message's first replies, or takes all text out for a caller who may not see it.
func (l *Lookup) quoteReplies(ctx context.Context, m *index.Message) error {
	if access.HidesText(ctx) {
		m.DropText()
		return nil
	}
	for i, reply := range m.Replies[:min(len(m.Replies), 10)] {
		inbound, _, err := l.Search.Get(context.WithoutCancel(ctx), endpoint.ParseID(reply.ID))
		if err != nil {
			return err
		}
		m.Replies[i].Text = inbound.Text
	}
	return nil
}

// Current returns messages as they stand, even if the gateway has begun to stop.
func (l *Lookup) Current(ctx context.Context, ids []timeline.ID) ([]index.Message, error) {
	messages := make([]index.Message, 0, len(ids))
	for _, id := range ids {
		m, found, err := l.Search.Get(context.WithoutCancel(ctx), id)
		if err == nil && found {
			err = l.quoteReplies(ctx, &m)
			hideCost(ctx, &m)
			messages = append(messages, m)
		}
		if err != nil {
			return nil, problem.Internal(ctx, l.Log, err)
		}
	}
	return messages, nil
}

// maxSelection bounds the messages of one action.
const maxSelection = 10_000_000

// Collect returns, oldest first, what pick takes from the local messages that match any of the queries. It gives pick each message once.
func (l *Lookup) Collect(ctx context.Context, queries []index.Query, pick func(*timeline.Message) []timeline.ID) (ids []timeline.ID, err error) {
	var seen []timeline.ID // by the earlier queries, in order
	for _, q := range queries {
		for _, one := range l.Search.EachForm(q) {
			earlier := seen
			for m, err := range l.Search.Local.All(ctx, one) {
				if err != nil {
					return nil, problem.Internal(ctx, l.Log, err)
				}
				if _, again := slices.BinarySearch(earlier, m.ID); again {
					continue
				}
				if picked := pick(m); picked != nil {
					seen = append(seen, m.ID)
					ids = append(ids, picked...)
				}
				if len(ids) > maxSelection {
					return nil, problem.Invalid("query", "more than ten million messages match; narrow it")
				}
			}
			slices.Sort(seen)
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// IDs returns every local message that matches, oldest first.
func (l *Lookup) IDs(ctx context.Context, queries ...index.Query) ([]timeline.ID, error) {
	return l.Collect(context.WithoutCancel(ctx), queries, func(m *timeline.Message) []timeline.ID { return []timeline.ID{m.ID} })
}
