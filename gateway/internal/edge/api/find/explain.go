package find

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/story"
	"github.com/smsgw/smsgw/index"
)

// explain adds what a message waits for, which its own events do not say, and puts it all into words.
func (l *Lookup) explain(ctx context.Context, id timeline.ID, m *index.Message) error {
	if m.State == timeline.Queued.String() || !m.RespondBy.IsZero() {
		// Elasticsearch keeps a message for longer than the gateway does.
		if err := l.addWaits(ctx, id, m); err != nil && !errors.Is(err, engine.ErrNotFound) {
			return problem.Internal(ctx, l.Log, err)
		}
	}
	story.Tell(m, time.UTC)
	return nil
}

func (l *Lookup) addWaits(ctx context.Context, id timeline.ID, shown *index.Message) error {
	m, err := l.Engine.Messages.Inspect("", id)
	if err != nil {
		return err
	}
	if m.State == timeline.Queued {
		for _, o := range l.Engine.Obstacles(m) {
			shown.Obstacles = append(shown.Obstacles, describeObstacle(ctx, o))
		}
	}
	if m.Place == 0 {
		return nil
	}
	watch, err := l.Engine.Messages.Inspect("", cmp.Or(m.Group, m.ID).Watch())
	if err == nil && watch.State == timeline.Awaiting && watch.Tally.Answers[m.Place-1].Verdict == timeline.Silent {
		shown.AnswerDue = &index.AnswerDue{Accept: watch.Question.Accept, Decline: watch.Question.Decline}
	}
	return err
}

func describeObstacle(ctx context.Context, o dispatch.Obstacle) index.Obstacle {
	shown := index.Obstacle{State: cmp.Or(string(o.Hold), o.Health.String()), Since: o.Since.UTC()}
	if o.Carrier {
		shown.Carrier = o.Name
	} else {
		shown.Account = o.Name
	}
	if access.User(ctx).Operator != nil {
		shown.By = o.By
	}
	return shown
}
