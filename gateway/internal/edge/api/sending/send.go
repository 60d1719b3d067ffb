package sending

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp/text"
)

func (rt *Routes) registerSend(api huma.API) {
	endpoint.RegisterWithBody[request.Draft](api, huma.Operation{
		OperationID: "send", Method: http.MethodPost, Path: "/v1/messages", DefaultStatus: http.StatusAccepted,
		Summary: "Send a message to one or many recipients",
	}, rt.send)
}

type sendInput struct {
	find.Waiting
	access.AccountParameter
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
	Price    string   `json:"price,omitempty" doc:"What the account would pay for all of its parts, if it has a price list."`
	Route    string   `json:"route"`
	Carriers []string `json:"carriers"`
	Refusal  string   `json:"refusal,omitempty" doc:"Why this one would be refused."`
	Code     string   `json:"code,omitempty" doc:"The code of that refusal."`
}

type sendOutput struct {
	Status   int
	Replayed string `header:"Idempotent-Replayed"`
	Body     Sent
}

func (rt *Routes) send(ctx context.Context, in *sendInput) (*sendOutput, error) {
	wait, err := in.Read()
	if err != nil {
		return nil, err
	}
	reader, err := access.ReaderToAct(ctx, rt.Engine, in.Account)
	if err != nil {
		return nil, err
	}
	d, refused := request.Parse[request.Draft](in.RawBody)
	if refused != nil {
		return nil, problem.FromRefusal(refused)
	}
	if in.Key != "" && !in.DryRun && rt.Peers.Spans() {
		if keeper, err := rt.JournalForKey(ctx, reader.Account.Name, in.Key); err != nil {
			return nil, err
		} else if keeper.Journal != rt.Peers.Journal {
			return rt.sendElsewhere(ctx, keeper, in)
		}
	}
	out := &sendOutput{Status: http.StatusAccepted}
	reader.Pin = in.Pin
	order, refused := reader.Read(d)
	if in.DryRun && refused == nil {
		return rt.dryRun(order)
	}
	if in.Key != "" && !in.DryRun {
		order.Message.RequestKey = in.Key
		order.Message.RequestDigest = d.Digest()
	}
	ticket, err := rt.Engine.Intake.Send(ctx, order, refused)
	if err == nil && ticket.Earlier != 0 {
		out.Replayed = "true"
		ticket.IDs, err = rt.Messages.IDs(ctx, index.Query{Group: ticket.Earlier})
	}
	if err != nil {
		return nil, problem.FromError(ctx, rt.Log, err)
	}
	if wait.Holds == nil && ticket.Logs != nil {
		out.Body.Messages, err = rt.asAccepted(ctx, ticket)
		return out, err
	}
	out.Body.TimedOut = rt.Messages.Await(ctx, ticket.IDs, wait)
	out.Body.Messages, err = rt.Messages.Current(ctx, ticket.IDs)
	return out, err
}

func (rt *Routes) dryRun(o *request.Order) (*sendOutput, error) {
	previews, refused := rt.Engine.Intake.DryRun(o)
	if refused != nil {
		return nil, problem.FromRefusal(refused)
	}
	out := &sendOutput{Status: http.StatusOK, Body: Sent{Messages: []index.Message{}}}
	for i, p := range previews {
		shown := Preview{
			From: o.Message.From.String(), To: o.To[i].String(), Alphabet: text.Alphabet(o.Message.Content.Alphabet).String(),
			Parts: o.Message.Units, Route: p.Route, Carriers: p.Carriers,
		}
		if p.Price != nil {
			shown.Price = p.Price.String()
		}
		if p.Refusal != nil {
			shown.Refusal, shown.Code = p.Refusal.Reason, string(p.Refusal.Code)
		}
		out.Body.Preview = append(out.Body.Preview, shown)
	}
	return out, nil
}

// asAccepted returns new messages as they were stored, which needs no second look at them.
func (rt *Routes) asAccepted(ctx context.Context, t admit.Ticket) (messages []index.Message, err error) {
	messages = make([]index.Message, len(t.IDs))
	for i, id := range t.IDs {
		if messages[i], err = index.Describe(id, t.Logs[i], content.Decode); err != nil {
			return nil, problem.Internal(ctx, rt.Log, err)
		}
		if access.HidesText(ctx) {
			messages[i].DropText()
		}
	}
	return messages, nil
}
