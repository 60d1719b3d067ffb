package operate

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
)

func (rt *Routes) registerSelection(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "cancel-messages", Method: http.MethodPost, Path: "/v1/messages/cancel",
		Summary: "Count the waiting messages that match and, given that count, cancel them",
	}, rt.cancelMatching)
	huma.Register(api, huma.Operation{
		OperationID: "replay-notices", Method: http.MethodPost, Path: "/v1/messages/replay",
		Summary: "Count the messages that match and, given that count, send their final receipts and webhooks again (admins only)",
	}, rt.replayMatching)
}

type selectionInput struct {
	find.Filters
	Count int `query:"count" minimum:"0" doc:"The count from the first call, which without this changes nothing. If more match by now, the answer is 409."`
}

// Selection is the answer to an action on many messages.
type Selection struct {
	Matching int       `json:"matching"`
	Until    time.Time `json:"until" doc:"Give this with the count, so that later messages stay out."`
	Done     int       `json:"done" doc:"How many were acted on."`
}

type selectionOutput endpoint.Output[Selection]

func (rt *Routes) cancelMatching(ctx context.Context, in *selectionInput) (*selectionOutput, error) {
	if _, err := access.ScopeToAct(ctx); err != nil {
		return nil, err
	}
	pick := func(m *timeline.Message) []timeline.ID {
		if m.Amendable() {
			return []timeline.ID{m.ID}
		}
		return nil
	}
	return rt.actOn(ctx, in, []timeline.State{timeline.Scheduled, timeline.Queued}, pick, rt.Engine.Messages.CancelAll)
}

func (rt *Routes) replayMatching(ctx context.Context, in *selectionInput) (*selectionOutput, error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return nil, err
	} else if in.Since.IsZero() {
		return nil, problem.Invalid("query.since", "say from when")
	}
	pick := func(m *timeline.Message) (ids []timeline.ID) {
		if m.Replayable() != nil {
			ids = append(ids, m.ID)
		}
		if m.Place > 0 && (m.Group == 0 || m.Group == m.ID) { // a group's outcome goes with its first message
			if w, err := rt.Engine.Messages.Inspect("", m.ID.Watch()); err == nil && w.Replayable() != nil {
				ids = append(ids, w.ID)
			}
		}
		return ids
	}
	return rt.actOn(ctx, in, []timeline.State{0}, pick, rt.Engine.Messages.Replay)
}

// actOn counts what pick takes from the matching messages in the states and, if the caller expected as many, acts on them.
func (rt *Routes) actOn(ctx context.Context, in *selectionInput, states []timeline.State,
	pick func(*timeline.Message) []timeline.ID, act func(context.Context, []timeline.ID) (int, error),
) (*selectionOutput, error) {
	q, err := in.Query(ctx)
	if err != nil {
		return nil, err
	}
	if q.State != 0 {
		states = []timeline.State{q.State}
	}
	if q.Until.IsZero() {
		q.Until = time.Now().Add(time.Millisecond).Truncate(time.Millisecond).UTC()
	}
	if rt.Peers.Spans() {
		return rt.actOnAll(ctx, in.Count, q.Until)
	}
	var ids []timeline.ID
	for _, q.State = range states {
		if ids, err = rt.Messages.Collect(ctx, q, ids, pick); err != nil {
			return nil, err
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	out := &selectionOutput{Body: Selection{Matching: len(ids), Until: q.Until}}
	if in.Count > 0 && len(ids) > in.Count {
		return nil, tooMany(len(ids), in.Count)
	} else if in.Count > 0 {
		if out.Body.Done, err = act(ctx, ids); err != nil {
			return nil, problem.FromError(ctx, rt.Log, err)
		}
	}
	return out, nil
}

func tooMany(matching, count int) error {
	return huma.Error409Conflict(fmt.Sprintf("%d match now, which is more than %d; nothing was done", matching, count))
}

// actOnAll counts in every journal before it acts in any, and then lets none take more than the others leave of the count.
func (rt *Routes) actOnAll(ctx context.Context, count int, until time.Time) (*selectionOutput, error) {
	c := peer.CurrentCall(ctx).With("until", until.Format(time.RFC3339Nano))
	g, err := peer.GatherAll[Selection](ctx, rt.Peers, c.With("count", "0"))
	if err != nil {
		return nil, err
	}
	all := Selection{Until: until}
	for _, s := range g.Answers {
		all.Matching += s.Matching
	}
	if count > 0 && all.Matching > count {
		return nil, tooMany(all.Matching, count)
	}
	for i, counted := range g.Answers {
		if count == 0 || counted.Matching == 0 {
			continue
		}
		s, err := peer.Ask[Selection](ctx, rt.Peers, g.From[i], c.With("count", strconv.Itoa(counted.Matching+count-all.Matching)))
		if refusal, ok := errors.AsType[*problem.Refused](err); ok && refusal.Status == http.StatusConflict {
			return nil, huma.Error409Conflict(fmt.Sprintf("more than %d came to match meanwhile; %d were done, so count the rest again", count, all.Done))
		} else if err != nil {
			return nil, problem.Unavailable(fmt.Sprintf("%v did not finish, after %d were done elsewhere; count the rest again", g.From[i], all.Done))
		}
		all.Matching = all.Matching - counted.Matching + s.Matching
		all.Done = all.Done + s.Done
	}
	return &selectionOutput{Body: all}, nil
}
