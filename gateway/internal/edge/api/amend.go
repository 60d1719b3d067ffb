package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

func (a *API) addAmend(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "cancel-message", Method: http.MethodPost, Path: "/v1/messages/{id}/cancel",
		Summary: "Cancel a message that the gateway still owns",
	}, func(ctx context.Context, in *MessageParameter) (*messageOutput, error) {
		return a.amend(ctx, in.ID, a.Engine.Cancel)
	})
	registerWithBody[Replacement](api, huma.Operation{
		OperationID: "replace-message", Method: http.MethodPost, Path: "/v1/messages/{id}/replace",
		Summary: "Change the text or the times of a message that the gateway still owns",
	}, a.replace)
}

// Replacement is what changes in a message. What is left out stays.
type Replacement struct {
	Text     string `json:"text,omitempty"`
	SendAt   string `json:"send_at,omitempty" format:"date-time"`
	Validity string `json:"validity,omitempty"`
}

func (a *API) replace(ctx context.Context, in *struct {
	MessageParameter
	RawBody []byte
}) (*messageOutput, error) {
	with, refusal := request.Parse[Replacement](in.RawBody)
	if refusal != nil {
		return nil, problem(refusal)
	} else if *with == (Replacement{}) {
		return nil, invalid("body", "give text, send_at or validity")
	}
	change := func(m *timeline.Envelope) *pdu.Refusal {
		return request.Reader{Now: time.Now()}.Replace(m, with.Text, with.SendAt, with.Validity)
	}
	return a.amend(ctx, in.ID, func(account string, id timeline.ID, done func(error)) { a.Engine.Replace(account, id, change, done) })
}

func (a *API) amend(ctx context.Context, typed string, act func(account string, id timeline.ID, done func(error))) (*messageOutput, error) {
	account, err := actor(ctx)
	if err != nil {
		return nil, err
	}
	if err := engine.Wait(ctx, func(done func(error)) { act(account, parseID(typed), done) }); err != nil {
		return nil, a.explain(ctx, err)
	}
	m, err := a.find(context.WithoutCancel(ctx), typed)
	return &messageOutput{m}, err
}

// conflict is the answer to an attempt by a side that does not own the message.
type conflict struct {
	huma.ErrorModel
	Owner string `json:"owner"`
	State string `json:"state"`
}

// explain turns an error of the engine into an answer.
func (a *API) explain(ctx context.Context, err error) error {
	model := huma.ErrorModel{Status: http.StatusConflict, Title: "Illegal state", Detail: err.Error()}
	if owned, ok := errors.AsType[*engine.OwnerError](err); ok {
		return &conflict{model, owned.Owner.String(), owned.State.String()}
	}
	if ended, ok := errors.AsType[*engine.ConcludedError](err); ok {
		return &conflict{model, timeline.Nobody.String(), ended.Outcome.String()}
	}
	switch refusal, refused := errors.AsType[*pdu.Refusal](err); {
	case refused:
		return problem(refusal)
	case errors.Is(err, engine.ErrNotFound):
		return huma.Error404NotFound("there is nothing with this id")
	case errors.Is(err, engine.ErrUnsure):
		return huma.Error503ServiceUnavailable(err.Error())
	default:
		return a.internal(ctx, err)
	}
}
