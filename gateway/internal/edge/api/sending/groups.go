package sending

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/core/escalate"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/story"
	"github.com/smsgw/smsgw/index"
)

// Group is the messages of one request, and what came of them.
type Group struct {
	ID            string       `json:"id"`
	Account       string       `json:"account"`
	EscalatedFrom string       `json:"escalated_from,omitempty"`
	RespondBy     time.Time    `json:"respond_by,omitzero"`
	Outcome       string       `json:"outcome,omitempty" enum:"pending,answered,partial_response,no_response,acknowledged,cancelled,taken" doc:"If it has a deadline."`
	FirstToAccept bool         `json:"first_to_accept,omitempty" doc:"The first recipient to accept takes it."`
	TakenBy       string       `json:"taken_by,omitempty" doc:"Who did."`
	Accept        []string     `json:"accept,omitempty" doc:"The words that an accepting reply begins with."`
	Decline       []string     `json:"decline,omitempty"`
	Rule          string       `json:"rule,omitempty" doc:"Which replies accept and which decline, in plain words."`
	OptOutWords   []string     `json:"opt_out_words,omitempty" doc:"While it waits: the replies that would opt a handset out, and not only decline."`
	ConcludedAt   time.Time    `json:"concluded_at,omitzero"`
	Recipients    []Recipient  `json:"recipients" nullable:"false"`
	Replies       []GroupReply `json:"replies,omitempty" doc:"Each recipient's first ten, and any later one that counted."`
	FollowUps     []string     `json:"follow_ups,omitempty" doc:"The groups that its outcome started."`

	Interventions  []Intervention `json:"interventions,omitempty" doc:"What was acknowledged or cancelled on request, here and in its follow-ups."`
	CanAcknowledge bool           `json:"can_acknowledge,omitempty" doc:"It, or one of its follow-ups, still waits for answers."`
	CanCancel      bool           `json:"can_cancel,omitempty" doc:"That, or one of their messages is still with the gateway."`

	// Timeline is that of the deadline, with each try to tell the webhook.
	Timeline []index.Event `json:"timeline,omitempty"`
}

// Recipient is one message of a group.
type Recipient struct {
	To         string    `json:"to"`
	Message    string    `json:"message"`
	State      string    `json:"state"`
	Answer     string    `json:"answer" enum:"none,accepted,declined,undeliverable,withdrawn" doc:"Without a deadline, any reply but a stop word counts as accepted."`
	AnsweredAt time.Time `json:"answered_at,omitzero" doc:"It may be after the group's end, which it then did not change."`
	Reply      string    `json:"reply,omitempty" doc:"The inbound message with the answer."`
	OptedOut   bool      `json:"opted_out,omitempty" doc:"The handset gets no more of the account's messages."`
}

type groupInput struct {
	ID string `path:"id" doc:"The group of a message."`
}

type groupOutput endpoint.Output[Group]

func (rt *Routes) registerGroups(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-group", Method: http.MethodGet, Path: "/v1/groups/{id}", Summary: "See who answered, the outcome and the follow-ups",
	}, rt.getGroup)
	huma.Register(api, huma.Operation{
		OperationID: "acknowledge-group", Method: http.MethodPost, Path: "/v1/groups/{id}/acknowledge",
		Summary: "End the wait for answers, here and in its follow-ups",
	}, func(ctx context.Context, in *groupInput) (*groupOutput, error) {
		return rt.concludeGroup(ctx, in, timeline.Acknowledged)
	})
	huma.Register(api, huma.Operation{
		OperationID: "cancel-group", Method: http.MethodPost, Path: "/v1/groups/{id}/cancel",
		Summary: "Call it off: end the wait, and cancel the messages that no carrier has",
	}, func(ctx context.Context, in *groupInput) (*groupOutput, error) {
		return rt.concludeGroup(ctx, in, timeline.CalledOff)
	})
}

func (rt *Routes) getGroup(ctx context.Context, in *groupInput) (*groupOutput, error) {
	account, err := access.Scope(ctx)
	if err != nil {
		return nil, err
	}
	g, err := rt.group(context.WithoutCancel(ctx), account, endpoint.ParseID(in.ID))
	if err != nil {
		return nil, problem.FromError(ctx, rt.Log, err)
	}
	return &groupOutput{Body: g}, nil
}

func (rt *Routes) group(ctx context.Context, account string, id timeline.ID) (Group, error) {
	g := Group{ID: id.String(), Recipients: []Recipient{}}
	if id == 0 || id == id.Watch() {
		return g, engine.ErrNotFound
	}
	watch, err := rt.Engine.Messages.Inspect(account, id.Watch())
	if err == nil {
		g.Account = watch.Account
		g.EscalatedFrom = watch.EscalatedFrom.OrNone()
		g.RespondBy = watch.RespondBy.UTC()
		g.Outcome = watch.Tally.Outcome.String()
		g.FirstToAccept = watch.Question.FirstToAccept
		g.Accept, g.Decline = watch.Question.Accept, watch.Question.Decline
		g.Rule = story.AnswerRule(g.Accept, g.Decline)
		if a := rt.Engine.Settings().Account(watch.Account); a != nil && watch.State == timeline.Awaiting {
			g.OptOutWords = a.OptOutWords(watch.Question)
		}
		g.ConcludedAt = watch.FinalAt.UTC()
		for _, followUp := range watch.Tally.FollowUps {
			g.FollowUps = append(g.FollowUps, followUp.String())
		}
		g.Timeline, err = rt.Messages.Search.Timeline(watch.ID)
	}
	if err != nil && !errors.Is(err, engine.ErrNotFound) {
		return g, err
	}
	messages, err := rt.messagesOf(ctx, account, id)
	if err != nil {
		return g, err
	}
	counted := countedReplies(g.Timeline)
	for _, m := range messages {
		g.Account = m.Account
		g.EscalatedFrom = m.EscalatedFrom.OrNone()
		if watch.Tally != nil && m.Place == watch.Tally.TakenBy { // the watch names nobody once its text is dropped
			g.TakenBy = m.To.String()
		}
		replies, answer, err := rt.replies(ctx, m, watch, counted)
		if err != nil {
			return g, err
		}
		g.Replies = append(g.Replies, replies...)
		g.Recipients = append(g.Recipients, Recipient{
			To: m.To.String(), Message: m.ID.String(), State: m.State.String(), OptedOut: rt.optedOut(m),
			Answer: answer.Verdict.String(), AnsweredAt: answer.At.UTC(), Reply: answer.Reply.OrNone(),
		})
	}
	if g.Account == "" {
		return g, engine.ErrNotFound
	}
	return g, rt.addInterventions(ctx, &g, id, messages)
}

func (rt *Routes) messagesOf(ctx context.Context, account string, group timeline.ID) (all []*timeline.Message, err error) {
	_, err = rt.Messages.Collect(ctx, []index.Query{{Account: account, Group: group}}, func(m *timeline.Message) []timeline.ID {
		all = append(all, m)
		return nil
	})
	slices.Reverse(all)
	return all, err
}

func (rt *Routes) optedOut(m *timeline.Message) bool {
	a := rt.Engine.Settings().Account(m.Account)
	if a == nil || !a.OptOut {
		return false
	}
	return slices.ContainsFunc(a.Forms(m.To), func(form string) bool { return rt.Engine.Shared.OptOut(a.Name, form) != 0 })
}

func (rt *Routes) concludeGroup(ctx context.Context, in *groupInput, outcome timeline.Outcome) (*groupOutput, error) {
	account, err := access.ScopeToAct(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := rt.getGroup(ctx, in); err != nil {
		return nil, err
	}
	chain, err := rt.Engine.Messages.Conclude(ctx, account, endpoint.ParseID(in.ID), outcome)
	if _, over := errors.AsType[*escalate.ConcludedError](err); outcome == timeline.CalledOff && (err == nil || over) {
		for _, group := range chain {
			ids, searchErr := rt.Messages.IDs(ctx, index.Query{Group: group})
			n, cancelErr := rt.Engine.Messages.CancelAll(ctx, ids)
			if failure := errors.Join(searchErr, cancelErr); failure != nil {
				return nil, problem.FromError(ctx, rt.Log, failure)
			} else if n > 0 {
				err = nil
			}
		}
	}
	if err != nil {
		return nil, problem.FromError(ctx, rt.Log, err)
	}
	return rt.getGroup(ctx, in)
}
