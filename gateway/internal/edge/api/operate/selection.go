package operate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/index"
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
	Count     int       `query:"count" minimum:"0" doc:"The count from the first call, which without this changes nothing. If more match by now, the answer is 409."`
	CountedAt time.Time `query:"counted_at" doc:"From the first call. With it, a replay that is asked for twice is made once."`
}

// Selection is the answer to an action on many messages.
type Selection struct {
	Matching int       `json:"matching"`
	Until    time.Time `json:"until" doc:"Give this with the count, so that later messages stay out. It is never in the future."`
	Done     int       `json:"done" doc:"How many were acted on."`

	Since     time.Time         `json:"since,omitzero" doc:"Give this in place of last."`
	CountedAt time.Time         `json:"counted_at,omitzero"`
	Preview   *SelectionPreview `json:"preview,omitempty" doc:"What the messages are. Only a count has it."`
}

type selectionOutput endpoint.Output[Selection]

// A bulkAction is something that is done to many messages.
type bulkAction struct {
	done   string           // for the audit
	states []timeline.State // that are looked through unless the caller names some; none stands for any
	pick   func(*timeline.Message) []timeline.ID
	act    func(context.Context, []timeline.ID) (int, error)
}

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
	waiting := []timeline.State{timeline.Scheduled, timeline.Queued}
	return rt.actOn(ctx, in, bulkAction{done: "cancelled", states: waiting, pick: pick, act: rt.Engine.Messages.CancelAll})
}

func (rt *Routes) replayMatching(ctx context.Context, in *selectionInput) (*selectionOutput, error) {
	if err := access.RequireAdmin(ctx); err != nil {
		return nil, err
	} else if in.Since.IsZero() && in.Last == "" {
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
	chosen := timeline.At(cmp.Or(in.CountedAt, nextMillisecond()))
	replay := func(ctx context.Context, ids []timeline.ID) (int, error) {
		return rt.Engine.Messages.Replay(ctx, ids, chosen)
	}
	return rt.actOn(ctx, in, bulkAction{done: "replayed", pick: pick, act: replay})
}

// nextMillisecond is later than every event so far.
func nextMillisecond() time.Time {
	return time.Now().Add(time.Millisecond).Truncate(time.Millisecond).UTC()
}

// actOn counts the messages that an action takes and, if the caller expected as many, acts on them.
func (rt *Routes) actOn(ctx context.Context, in *selectionInput, a bulkAction) (*selectionOutput, error) {
	c, err := in.Criteria(ctx)
	if err != nil {
		return nil, err
	}
	now := nextMillisecond()
	if c.Until.IsZero() || c.Until.After(now) {
		c.Until = now
	}
	if c.States == nil {
		c.States = a.states
	}
	var s Selection
	if rt.Peers.Spans() {
		s, err = rt.actOnAll(ctx, in.Count, c.Until)
	} else {
		s, err = rt.actHere(ctx, in.Count, c, a)
	}
	if err != nil {
		return nil, err
	}
	s.Since, s.Until, s.CountedAt = c.Since, c.Until, now
	if s.Preview != nil && !rt.Peers.Asked {
		s.Preview.shorten(maxShares)
	}
	if in.Count == 0 {
		rt.Audit.Describe(ctx, http.StatusOK, fmt.Sprintf("%d counted, and nothing changed", s.Matching))
	} else {
		rt.Audit.Describe(ctx, http.StatusOK, fmt.Sprintf("%d %s", s.Done, a.done))
	}
	return &selectionOutput{Body: s}, nil
}

func (rt *Routes) actHere(ctx context.Context, count int, c find.Criteria, a bulkAction) (s Selection, err error) {
	queries := c.Exact()
	// A search for a number may not look into texts, so an action must not take them on the side.
	if !search.IsIdentifier(c.Typed) && !access.HidesText(ctx) {
		queries = append(queries, c.InText()...)
	}
	tally := newTally(!access.HidesText(ctx))
	ids, err := rt.Messages.Collect(ctx, queries, func(m *timeline.Message) []timeline.ID {
		picked := a.pick(m)
		if count == 0 && picked != nil {
			tally.add(m)
		}
		return picked
	})
	s.Matching = len(ids)
	switch {
	case err != nil:
		return s, err
	case count == 0:
		s.Preview = &SelectionPreview{Breakdown: tally.shares()}
		s.Preview.Sample, err = rt.Messages.Current(ctx, spread(ids, sampleSize))
		s.Preview.shorten(maxPeerShares)
		return s, err
	case len(ids) > count:
		return s, tooMany(len(ids), count)
	}
	if s.Done, err = a.act(ctx, ids); err != nil {
		return s, problem.FromError(ctx, rt.Log, err)
	}
	return s, nil
}

func tooMany(matching, count int) error {
	return huma.Error409Conflict(fmt.Sprintf("%d match now, which is more than %d; nothing was done", matching, count))
}

// actOnAll counts in every journal before it acts in any, and then lets none take more than the others leave of the count.
func (rt *Routes) actOnAll(ctx context.Context, count int, until time.Time) (all Selection, err error) {
	c := peer.CurrentCall(ctx).With("until", until.Format(time.RFC3339Nano))
	g, err := peer.GatherAll[Selection](ctx, rt.Peers, c.With("count", "0"))
	if err != nil {
		return all, err
	}
	preview := &SelectionPreview{Breakdown: []Share{}, Sample: []index.Message{}}
	for _, s := range g.Answers {
		all.Matching += s.Matching
		preview.merge(s.Preview)
	}
	if count == 0 {
		all.Preview = preview
		return all, nil
	} else if all.Matching > count {
		return all, tooMany(all.Matching, count)
	}
	for i, counted := range g.Answers {
		if counted.Matching == 0 {
			continue
		}
		s, err := peer.Ask[Selection](ctx, rt.Peers, g.From[i], c.With("count", strconv.Itoa(counted.Matching+count-all.Matching)))
		if refusal, ok := errors.AsType[*problem.Refused](err); ok && refusal.Status == http.StatusConflict {
			return all, huma.Error409Conflict(fmt.Sprintf("more than %d came to match meanwhile; %d were done, so count the rest again", count, all.Done))
		} else if err != nil {
			return all, problem.Unavailable(fmt.Sprintf("%v did not finish, after %d were done elsewhere; count the rest again", g.From[i], all.Done))
		}
		all.Matching += s.Matching - counted.Matching
		all.Done += s.Done
	}
	return all, nil
}
