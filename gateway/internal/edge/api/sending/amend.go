package sending

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/find"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

func (rt *Routes) registerAmend(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "cancel-message", Method: http.MethodPost, Path: "/v1/messages/{id}/cancel",
		Summary: "Cancel a message that the gateway still owns",
	}, func(ctx context.Context, in *find.MessageParameter) (*find.MessageOutput, error) {
		return rt.amend(ctx, in.ID, rt.Engine.Messages.Cancel)
	})
	endpoint.RegisterWithBody[Replacement](api, huma.Operation{
		OperationID: "replace-message", Method: http.MethodPost, Path: "/v1/messages/{id}/replace",
		Summary: "Change the text or the times of a message that the gateway still owns",
	}, rt.replace)
}

// Replacement is what changes in a message. What is left out stays.
type Replacement struct {
	Text     string `json:"text,omitempty"`
	SendAt   string `json:"send_at,omitempty" format:"date-time"`
	Validity string `json:"validity,omitempty"`
}

func (rt *Routes) replace(ctx context.Context, in *struct {
	find.MessageParameter
	RawBody []byte
}) (*find.MessageOutput, error) {
	with, refused := request.Parse[Replacement](in.RawBody)
	if refused != nil {
		return nil, problem.FromRefusal(refused)
	} else if *with == (Replacement{}) {
		return nil, problem.Invalid("body", "give text, send_at or validity")
	}
	change := func(m *timeline.Envelope) *refusal.Refusal {
		return request.Reader{Now: time.Now()}.Replace(m, with.Text, with.SendAt, with.Validity)
	}
	return rt.amend(ctx, in.ID, func(account string, id timeline.ID, done func(error)) {
		rt.Engine.Messages.Replace(account, id, change, done)
	})
}

func (rt *Routes) amend(ctx context.Context, typed string, act func(account string, id timeline.ID, done func(error))) (*find.MessageOutput, error) {
	account, err := access.ScopeToAct(ctx)
	if err != nil {
		return nil, err
	}
	if err := db.Wait(ctx, func(done func(error)) { act(account, endpoint.ParseID(typed), done) }); err != nil {
		return nil, problem.FromError(ctx, rt.Log, err)
	}
	m, err := rt.Messages.Get(context.WithoutCancel(ctx), typed)
	return &find.MessageOutput{Body: m}, err
}
