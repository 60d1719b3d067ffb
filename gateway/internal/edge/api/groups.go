package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/index"
)

// Group is the messages of one request, and what came of them.
type Group struct {
	ID            string      `json:"id"`
	Account       string      `json:"account"`
	EscalatedFrom string      `json:"escalated_from,omitempty"`
	RespondBy     time.Time   `json:"respond_by,omitzero"`
	Outcome       string      `json:"outcome,omitempty" enum:"pending,answered,partial_response,no_response,acknowledged,cancelled" doc:"If it has a deadline."`
	ConcludedAt   time.Time   `json:"concluded_at,omitzero"`
	Recipients    []Recipient `json:"recipients" nullable:"false"`
	FollowUps     []string    `json:"follow_ups,omitempty" doc:"The groups that its outcome started."`
	// Timeline is that of the deadline, with each try to tell the webhook.
	Timeline []index.Event `json:"timeline,omitempty"`
}

// Recipient is one message of a group.
type Recipient struct {
	To         string    `json:"to"`
	Message    string    `json:"message"`
	State      string    `json:"state"`
	Answer     string    `json:"answer" enum:"none,accepted,declined,undeliverable,withdrawn" doc:"Without a deadline, any reply counts as accepted."`
	AnsweredAt time.Time `json:"answered_at,omitzero" doc:"It may be after the group's end, which it then did not change."`
	Reply      string    `json:"reply,omitempty" doc:"The inbound message with the answer."`
}

type groupInput struct {
	ID string `path:"id" doc:"The group of a message."`
}

type groupOutput struct{ Body Group }

func (a *API) addGroups(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-group", Method: http.MethodGet, Path: "/v1/groups/{id}", Summary: "See who answered, the outcome and the follow-ups",
	}, a.getGroup)
	huma.Register(api, huma.Operation{
		OperationID: "acknowledge-group", Method: http.MethodPost, Path: "/v1/groups/{id}/acknowledge",
		Summary: "End the wait for answers, here and in its follow-ups",
	}, func(ctx context.Context, in *groupInput) (*groupOutput, error) {
		return a.concludeGroup(ctx, in, timeline.Acknowledged)
	})
	huma.Register(api, huma.Operation{
		OperationID: "cancel-group", Method: http.MethodPost, Path: "/v1/groups/{id}/cancel",
		Summary: "Call it off: end the wait, and cancel the messages that no carrier has",
	}, func(ctx context.Context, in *groupInput) (*groupOutput, error) {
		return a.concludeGroup(ctx, in, timeline.CalledOff)
	})
}

func (a *API) getGroup(ctx context.Context, in *groupInput) (*groupOutput, error) {
	account, err := scope(ctx)
	if err != nil {
		return nil, err
	}
	g, err := a.group(context.WithoutCancel(ctx), account, parseID(in.ID))
	if err != nil {
		return nil, a.explain(ctx, err)
	}
	return &groupOutput{g}, nil
}

func (a *API) group(ctx context.Context, account string, id timeline.ID) (Group, error) {
	g := Group{ID: id.String(), Recipients: []Recipient{}}
	if id == 0 || id == id.Watch() {
		return g, engine.ErrNotFound
	}
	watch, err := a.Engine.Inspect(account, id.Watch())
	if err == nil {
		g.Account, g.EscalatedFrom, g.RespondBy = watch.Account, watch.EscalatedFrom.OrNone(), watch.RespondBy.UTC()
		g.Outcome, g.ConcludedAt = watch.Tally.Outcome.String(), watch.FinalAt.UTC()
		for _, followUp := range watch.Tally.FollowUps {
			g.FollowUps = append(g.FollowUps, followUp.String())
		}
		g.Timeline, err = a.Search.Timeline(watch.ID)
	}
	if err != nil && !errors.Is(err, engine.ErrNotFound) {
		return g, err
	}
	ids, err := a.idsOf(ctx, index.Query{Account: account, Group: id})
	for _, each := range ids {
		if m, err := a.Engine.Inspect(account, each); err == nil { // it may have been purged meanwhile
			g.Account, g.EscalatedFrom = m.Account, m.EscalatedFrom.OrNone()
			g.Recipients = append(g.Recipients, recipient(m, watch.Tally))
		}
	}
	if err == nil && g.Account == "" {
		err = engine.ErrNotFound
	}
	return g, err
}

func recipient(m *timeline.Message, tally *timeline.Tally) Recipient {
	var answer timeline.Answer
	if tally != nil && m.Place > 0 && m.Place <= len(tally.Answers) {
		answer = tally.Answers[m.Place-1]
	} else if len(m.Replies) > 0 {
		answer = timeline.Answer{Verdict: timeline.Accepts, Reply: m.Replies[0], At: m.Replies[0].Time()}
	}
	return Recipient{m.To.String(), m.ID.String(), m.State.String(), answer.Verdict.String(), answer.At.UTC(), answer.Reply.OrNone()}
}

func (a *API) concludeGroup(ctx context.Context, in *groupInput, outcome timeline.Outcome) (*groupOutput, error) {
	account, err := actor(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := a.getGroup(ctx, in); err != nil {
		return nil, err
	}
	chain, err := a.Engine.Conclude(ctx, account, parseID(in.ID), outcome)
	if _, over := errors.AsType[*engine.ConcludedError](err); outcome == timeline.CalledOff && (err == nil || over) {
		for _, group := range chain {
			ids, searchErr := a.idsOf(ctx, index.Query{Group: group})
			n, cancelErr := a.Engine.CancelAll(ctx, ids)
			if failure := errors.Join(searchErr, cancelErr); failure != nil {
				return nil, a.explain(ctx, failure)
			} else if n > 0 {
				err = nil
			}
		}
	}
	if err != nil {
		return nil, a.explain(ctx, err)
	}
	return a.getGroup(ctx, in)
}
