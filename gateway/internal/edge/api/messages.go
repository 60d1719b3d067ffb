package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/report/story"
	"github.com/smsgw/smsgw/index"
)

func (a *API) addMessages(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-message", Method: http.MethodGet, Path: "/v1/messages/{id}", Summary: "Get a message with its timeline",
	}, a.getMessage)
}

type messageOutput struct{ Body index.Message }

// MessageParameter names a message in a path.
type MessageParameter struct {
	ID string `path:"id" doc:"The id of a message, or of one of its parts."`
}

// parseID returns zero for what is no id.
func parseID(typed string) timeline.ID {
	if id, _, ok := timeline.ParseID(strings.TrimSpace(typed)); ok {
		return id
	}
	return 0
}

func (a *API) getMessage(ctx context.Context, in *struct {
	MessageParameter
	Waiting
}) (*messageOutput, error) {
	wait, err := in.read()
	if err != nil {
		return nil, err
	}
	id := parseID(in.ID)
	if wait.holds != nil && a.spans() && id != 0 && id.Journal() != a.Journal {
		m, err := a.awaitElsewhere(ctx, a.journal(id.Journal()), wait)
		return &messageOutput{m}, err
	}
	m, err := a.find(ctx, in.ID)
	if err == nil && wait.holds != nil {
		if a.await(ctx, []timeline.ID{id}, wait) && a.forPeers && ctx.Err() != nil {
			return nil, unavailable("the journal is leaving this node") // the node that asks goes on at the next host
		}
		m, err = a.find(context.WithoutCancel(ctx), in.ID)
	}
	return &messageOutput{m}, err
}

// quoteReplies adds the text of a message's first replies, or takes all text out for a caller who may not see it.
func (a *API) quoteReplies(ctx context.Context, m *index.Message) error {
	if hidesText(ctx) {
		m.DropText()
		return nil
	}
	for i, reply := range m.Replies[:min(len(m.Replies), 10)] {
		inbound, _, err := a.Search.Get(context.WithoutCancel(ctx), parseID(reply.ID))
		if err != nil {
			return err
		}
		m.Replies[i].Text = inbound.Text
	}
	return nil
}

// find does not let an account tell another's message from none.
func (a *API) find(ctx context.Context, typed string) (index.Message, error) {
	account, err := scope(ctx)
	if err != nil {
		return index.Message{}, err
	}
	if id := parseID(typed); id != 0 {
		m, found, err := a.Search.Get(ctx, id)
		if err == nil {
			err = a.quoteReplies(ctx, &m)
		}
		if err != nil {
			return index.Message{}, a.internal(ctx, err)
		}
		if found && (account == "" || m.Account == account) {
			story.Tell(&m)
			return m, nil
		}
	}
	return index.Message{}, errNoMessage()
}

func errNoMessage() error { return huma.Error404NotFound("there is no message with this id") }

func invalid(location, message string) error {
	return huma.Error422UnprocessableEntity(location+": "+message, &huma.ErrorDetail{Location: location, Message: message})
}
