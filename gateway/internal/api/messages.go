package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/story"
	"github.com/smsgw/smsgw/index"
)

func (a *API) addMessages(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-message", Method: http.MethodGet, Path: "/v1/messages/{id}", Summary: "Get a message with its timeline",
	}, a.getMessage)
	huma.Register(api, huma.Operation{
		OperationID: "search-messages", Method: http.MethodGet, Path: "/v1/messages", Summary: "Search messages, newest first",
	}, a.searchMessages)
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
	m, err := a.find(ctx, in.ID)
	if err == nil && wait.holds != nil {
		a.await(ctx, []timeline.ID{parseID(in.ID)}, wait)
		m, err = a.find(context.WithoutCancel(ctx), in.ID)
	}
	return &messageOutput{m}, err
}

// quoteReplies adds the text of a message's first replies.
func (a *API) quoteReplies(ctx context.Context, m *index.Message) error {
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
	return index.Message{}, huma.Error404NotFound("there is no message with this id")
}

type searchInput struct {
	To        string    `query:"to" maxLength:"255" doc:"The recipient, as typed."`
	From      string    `query:"from" maxLength:"255" doc:"The sender, as typed."`
	CarrierID string    `query:"carrier_id" maxLength:"255" doc:"The id that the carrier gave to any part."`
	State     string    `query:"state" maxLength:"32"`
	Carrier   string    `query:"carrier" maxLength:"64"`
	Reference string    `query:"reference" maxLength:"255" doc:"The application's own reference."`
	Group     string    `query:"group"`
	ReplyTo   string    `query:"reply_to"`
	Since     time.Time `query:"since" doc:"Accepted at or after this time."`
	Until     time.Time `query:"until" doc:"Accepted before this time."`
	AccountParameter
	Paging
}

// Paging are the parameters of a list.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
	Cursor string `query:"cursor" doc:"From the page before."`
}

// Results is one page of a search.
type Results struct {
	Messages     []index.Message `json:"messages" nullable:"false"`
	Cursor       string          `json:"cursor,omitempty" doc:"Present when there may be more. Repeat the search with it."`
	StoppedEarly bool            `json:"stopped_early,omitempty" doc:"The search reached its bound on work before the page was full."`
	Source       string          `json:"source" enum:"local,elasticsearch"`
}

func invalid(location, message string) error {
	return huma.Error422UnprocessableEntity(location+": "+message, &huma.ErrorDetail{Location: location, Message: message})
}

func (in *searchInput) query() (index.Query, error) {
	q := index.Query{
		To: strings.TrimSpace(in.To), From: strings.TrimSpace(in.From), CarrierID: strings.TrimSpace(in.CarrierID),
		Carrier: in.Carrier, Reference: in.Reference, Since: in.Since, Until: in.Until, Limit: in.Limit,
	}
	var ok bool
	if q.State, ok = timeline.ParseState(strings.ToLower(strings.TrimSpace(in.State))); in.State != "" && (!ok || q.State == timeline.Enroute || q.State == timeline.Accepted || q.State >= timeline.Closed) {
		return q, invalid("query.state", "use scheduled, queued, sent, received, delivered, undeliverable, expired, rejected, "+
			"deleted, unknown, cancelled, refused, or for receipts without a message parked, matched or unmatched")
	}
	for _, field := range []struct {
		name, typed string
		id          *timeline.ID
	}{{"group", in.Group, &q.Group}, {"reply_to", in.ReplyTo, &q.ReplyTo}, {"cursor", in.Cursor, &q.Cursor}} {
		if *field.id, _, ok = timeline.ParseID(strings.TrimSpace(field.typed)); !ok && field.typed != "" {
			return q, invalid("query."+field.name, "this is not an id that the gateway gave")
		}
	}
	return q, nil
}

func (a *API) searchMessages(ctx context.Context, in *searchInput) (*struct{ Body Results }, error) {
	q, err := in.query()
	if err == nil {
		q.Account, err = within(ctx, in.Account)
	}
	if err != nil {
		return nil, err
	}
	found, err := a.Search.Search(ctx, q)
	if err != nil {
		return nil, a.internal(ctx, err)
	}
	results := Results{Messages: append([]index.Message{}, found.Messages...), StoppedEarly: found.StoppedEarly, Source: found.Source, Cursor: found.Cursor.OrNone()}
	return &struct{ Body Results }{results}, nil
}
