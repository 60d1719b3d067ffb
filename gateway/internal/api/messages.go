package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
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

type getInput struct {
	ID string `path:"id" doc:"The id of a message, or of one of its parts."`
}

func (a *API) getMessage(ctx context.Context, in *getInput) (*messageOutput, error) {
	m, err := a.find(ctx, in.ID)
	return &messageOutput{m}, err
}

// find does not let an account tell another's message from none.
func (a *API) find(ctx context.Context, typed string) (index.Message, error) {
	account, err := scope(ctx)
	if err != nil {
		return index.Message{}, err
	}
	if id, _, ok := timeline.ParseID(strings.TrimSpace(typed)); ok {
		m, found, err := a.Search.Get(ctx, id)
		if err != nil {
			return index.Message{}, a.internal(ctx, err)
		}
		if found && (account == "" || m.Account == account) {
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
	Account   string    `query:"account" maxLength:"64" doc:"For operators; an account always gets only its own."`
	Group     string    `query:"group"`
	ReplyTo   string    `query:"reply_to"`
	Since     time.Time `query:"since" doc:"Accepted at or after this time."`
	Until     time.Time `query:"until" doc:"Accepted before this time."`
	Limit     int       `query:"limit" minimum:"1" maximum:"1000" default:"50"`
	Cursor    string    `query:"cursor" doc:"From the page before."`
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
		Carrier: in.Carrier, Account: in.Account, Since: in.Since, Until: in.Until, Limit: in.Limit,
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
	account, err := scope(ctx)
	if err != nil {
		return nil, err
	}
	q, err := in.query()
	if err != nil {
		return nil, err
	}
	if account != "" && q.Account != "" && q.Account != account {
		return nil, huma.Error403Forbidden("an account can search only its own messages")
	} else if account != "" {
		q.Account = account
	}
	found, err := a.Search.Search(ctx, q)
	if err != nil {
		return nil, a.internal(ctx, err)
	}
	results := Results{Messages: append([]index.Message{}, found.Messages...), StoppedEarly: found.StoppedEarly, Source: found.Source}
	if found.Cursor != 0 {
		results.Cursor = found.Cursor.String()
	}
	return &struct{ Body Results }{results}, nil
}
