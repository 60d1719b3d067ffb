package api

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// maxBody is room for the most recipients and the longest text, several times over.
const maxBody = 4 << 20

// registerWithBody adds a route that reads its JSON with [request.Parse], and describes that body.
func registerWithBody[Body, In, Out any](api huma.API, op huma.Operation, handler func(context.Context, *In) (*Out, error)) {
	op.MaxBodyBytes, op.SkipValidateBody = maxBody, true
	huma.Register(api, op, handler)
	schema := api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Body](), true, "")
	api.OpenAPI().Paths[op.Path].Post.RequestBody.Content = map[string]*huma.MediaType{"application/json": {Schema: schema}}
}

func (a *API) addSend(api huma.API) {
	registerWithBody[request.Draft](api, huma.Operation{
		OperationID: "send", Method: http.MethodPost, Path: "/v1/messages", DefaultStatus: http.StatusAccepted,
		Summary: "Send a message to one or many recipients",
	}, a.send)
}

type sendInput struct {
	Waiting
	AccountParameter
	DryRun  bool   `query:"dry_run" doc:"Check the request and show its parts and route, without sending."`
	Key     string `header:"Idempotency-Key" maxLength:"255" doc:"A request that repeats this key sends nothing, and gets the first one's messages."`
	Pin     string `header:"Smsgw-Node" maxLength:"64" doc:"The node that must send all of the request's messages, and their follow-ups."`
	RawBody []byte
}

// Sent is the answer to a request to send.
type Sent struct {
	Messages []index.Message `json:"messages" nullable:"false" doc:"One for each recipient, in order. A dry run has none."`
	Preview  []Preview       `json:"preview,omitempty" doc:"For a dry run: one for each recipient."`
	TimedOut bool            `json:"timed_out,omitempty" doc:"The wait ended first. The messages go on."`
}

// Preview is how a message would be sent.
type Preview struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Alphabet string   `json:"alphabet" enum:"gsm,ucs2"`
	Parts    int      `json:"parts"`
	Route    string   `json:"route"`
	Carriers []string `json:"carriers"`
	Refusal  string   `json:"refusal,omitempty" doc:"Why this one would be refused."`
}

type sendOutput struct {
	Status   int
	Replayed string `header:"Idempotent-Replayed"`
	Body     Sent
}

func (a *API) send(ctx context.Context, in *sendInput) (*sendOutput, error) {
	wait, err := in.read()
	if err != nil {
		return nil, err
	}
	reader, err := a.actAs(ctx, in.Account)
	if err != nil {
		return nil, err
	}
	d, refusal := request.Parse[request.Draft](in.RawBody)
	if refusal != nil {
		return nil, problem(refusal)
	}
	if in.Key != "" && !in.DryRun && a.spans() {
		if keeper, err := a.keeper(ctx, reader.Account.Name, in.Key); err != nil {
			return nil, err
		} else if keeper.journal != a.Journal {
			return a.sendElsewhere(ctx, keeper, in)
		}
	}
	out := &sendOutput{Status: http.StatusAccepted}
	reader.Pin = in.Pin
	order, refusal := reader.Read(d)
	if in.DryRun && refusal == nil {
		return a.dryRun(order)
	}
	if in.Key != "" && !in.DryRun {
		order.Message.RequestKey, order.Message.RequestDigest = in.Key, d.Digest()
	}
	ticket, err := a.Engine.Send(ctx, order, refusal)
	if err == nil && ticket.Earlier != 0 {
		out.Replayed = "true"
		ticket.IDs, err = a.idsOf(ctx, index.Query{Group: ticket.Earlier})
	}
	if err != nil {
		return nil, a.explain(ctx, err)
	}
	if wait.holds == nil && ticket.Logs != nil {
		out.Body.Messages, err = a.asAccepted(ctx, ticket)
		return out, err
	}
	out.Body.TimedOut = a.await(ctx, ticket.IDs, wait)
	out.Body.Messages, err = a.current(ctx, ticket.IDs)
	return out, err
}

func (a *API) dryRun(o *request.Order) (*sendOutput, error) {
	previews, refusal := a.Engine.DryRun(o)
	if refusal != nil {
		return nil, problem(refusal)
	}
	out := &sendOutput{Status: http.StatusOK, Body: Sent{Messages: []index.Message{}}}
	for i, p := range previews {
		shown := Preview{o.Message.From.String(), o.To[i].String(), text.Alphabet(o.Message.Content.Alphabet).String(), o.Message.Units, p.Route, p.Carriers, ""}
		if p.Refusal != nil {
			shown.Refusal = p.Refusal.Reason
		}
		out.Body.Preview = append(out.Body.Preview, shown)
	}
	return out, nil
}

// asAccepted returns new messages as they were stored, which needs no second look at them.
func (a *API) asAccepted(ctx context.Context, t engine.Ticket) (messages []index.Message, err error) {
	messages = make([]index.Message, len(t.IDs))
	for i, id := range t.IDs {
		if messages[i], err = index.Describe(id, t.Logs[i], pdu.Decode); err != nil {
			return nil, a.internal(ctx, err)
		}
		if hidesText(ctx) {
			messages[i].DropText()
		}
	}
	return messages, nil
}

// current returns messages as they stand, even if the gateway has begun to stop.
func (a *API) current(ctx context.Context, ids []timeline.ID) ([]index.Message, error) {
	messages := make([]index.Message, 0, len(ids))
	for _, id := range ids {
		m, found, err := a.Search.Get(context.WithoutCancel(ctx), id)
		if err == nil && found {
			err = a.quoteReplies(ctx, &m)
			messages = append(messages, m)
		}
		if err != nil {
			return nil, a.internal(ctx, err)
		}
	}
	return messages, nil
}

// problem turns a refusal into the answer that tells a caller what to do about it.
func problem(r *pdu.Refusal) error {
	retry := http.Header{"Retry-After": {"1"}}
	switch r.Status {
	case smpp.StatusThrottled:
		return huma.ErrorWithHeaders(huma.Error429TooManyRequests(r.Reason), retry)
	case smpp.StatusQueueFull:
		return huma.ErrorWithHeaders(huma.Error503ServiceUnavailable(r.Reason), retry)
	case smpp.StatusSubmitFailed, smpp.StatusInvalidSystemID:
		return huma.Error403Forbidden(r.Reason)
	case smpp.StatusInvalidMessageID:
		return invalid("header.Idempotency-Key", r.Reason)
	case smpp.StatusReplaceFailed:
		return huma.Error409Conflict(r.Reason)
	}
	if r.Field == "" {
		return huma.Error400BadRequest("body: "+r.Reason, &huma.ErrorDetail{Location: "body", Message: r.Reason})
	}
	return invalid("body."+r.Field, r.Reason)
}
