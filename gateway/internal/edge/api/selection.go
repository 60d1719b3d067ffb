package api

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// maxSelection bounds the messages of one action.
const maxSelection = 10_000_000

type selectionInput struct {
	Filters
	Count int `query:"count" minimum:"0" doc:"The count from the first call, which without this changes nothing. If more match by now, the answer is 409."`
}

// Selection is the answer to an action on many messages.
type Selection struct {
	Matching int       `json:"matching"`
	Until    time.Time `json:"until" doc:"Give this with the count, so that later messages stay out."`
	Done     int       `json:"done" doc:"How many were acted on."`
}

type selectionOutput struct{ Body Selection }

func (a *API) cancelMatching(ctx context.Context, in *selectionInput) (*selectionOutput, error) {
	if _, err := actor(ctx); err != nil {
		return nil, err
	}
	pick := func(m *timeline.Message) []timeline.ID {
		if m.Amendable() {
			return []timeline.ID{m.ID}
		}
		return nil
	}
	return a.actOn(ctx, in, []timeline.State{timeline.Scheduled, timeline.Queued}, pick, a.Engine.CancelAll)
}

func (a *API) replayMatching(ctx context.Context, in *selectionInput) (*selectionOutput, error) {
	if err := admin(ctx); err != nil {
		return nil, err
	} else if in.Since.IsZero() {
		return nil, invalid("query.since", "say from when")
	}
	pick := func(m *timeline.Message) (ids []timeline.ID) {
		if m.Replayable() != nil {
			ids = append(ids, m.ID)
		}
		if m.Place > 0 && (m.Group == 0 || m.Group == m.ID) { // a group's outcome goes with its first message
			if w, err := a.Engine.Inspect("", m.ID.Watch()); err == nil && w.Replayable() != nil {
				ids = append(ids, w.ID)
			}
		}
		return ids
	}
	return a.actOn(ctx, in, []timeline.State{0}, pick, a.Engine.Replay)
}

// actOn counts what pick takes from the matching messages in the states and, if the caller expected as many, acts on them.
func (a *API) actOn(ctx context.Context, in *selectionInput, states []timeline.State,
	pick func(*timeline.Message) []timeline.ID, act func(context.Context, []timeline.ID) (int, error),
) (*selectionOutput, error) {
	q, err := in.query(ctx)
	if err != nil {
		return nil, err
	}
	if q.State != 0 {
		states = []timeline.State{q.State}
	}
	if q.Until.IsZero() {
		q.Until = time.Now().Add(time.Millisecond).Truncate(time.Millisecond).UTC()
	}
	if a.spans() {
		return a.actOnAll(ctx, in.Count, q.Until)
	}
	var ids []timeline.ID
	for _, q.State = range states {
		if ids, err = a.collect(ctx, q, ids, pick); err != nil {
			return nil, err
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	out := &selectionOutput{Selection{Matching: len(ids), Until: q.Until}}
	if in.Count > 0 && len(ids) > in.Count {
		return nil, tooMany(len(ids), in.Count)
	} else if in.Count > 0 {
		if out.Body.Done, err = act(ctx, ids); err != nil {
			return nil, a.explain(ctx, err)
		}
	}
	return out, nil
}

func tooMany(matching, count int) error {
	return huma.Error409Conflict(fmt.Sprintf("%d match now, which is more than %d; nothing was done", matching, count))
}

// collect appends what pick takes from each local message that matches.
func (a *API) collect(ctx context.Context, q index.Query, ids []timeline.ID, pick func(*timeline.Message) []timeline.ID) ([]timeline.ID, error) {
	for m, err := range a.Search.Local.All(ctx, q) {
		if err != nil {
			return nil, a.internal(ctx, err)
		}
		if ids = append(ids, pick(m)...); len(ids) > maxSelection {
			return nil, invalid("query", "more than ten million messages match; narrow it")
		}
	}
	return ids, nil
}

// idsOf returns every local message that matches, oldest first.
func (a *API) idsOf(ctx context.Context, queries ...index.Query) (ids []timeline.ID, err error) {
	for _, q := range queries {
		if ids, err = a.collect(context.WithoutCancel(ctx), q, ids, func(m *timeline.Message) []timeline.ID { return []timeline.ID{m.ID} }); err != nil {
			return nil, err
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
