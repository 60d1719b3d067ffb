package peer

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
)

// herePath answers at once, to show that a journal is hosted.
const herePath = "/peer/here"

// Serve adds [herePath] to the routes, and serves each request as the user that the asking node names.
func Serve(routes http.Handler, api huma.API) http.Handler {
	Register(api, http.MethodGet, herePath, func(context.Context, *struct{}) (bool, error) { return true, nil })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var c caller
		if json.Unmarshal([]byte(r.Header.Get(callerHeader)), &c) != nil {
			problem.Write(w, http.StatusUnauthorized, "the request does not say whom it is for")
			return
		}
		routes.ServeHTTP(w, access.OnBehalf(r, c.user()))
	})
}

// callerHeader carries a [caller] between nodes. Only [Serve] reads it.
const callerHeader = "Smsgw-Caller"

// A caller is what the routes need to know of a user whom another node has let in.
type caller struct {
	Account  string `json:"account,omitempty"`
	Operator string `json:"operator,omitempty"`
	Role     string `json:"role,omitempty"`
	HideText bool   `json:"hide_text,omitempty"`
	ReadOnly bool   `json:"read_only,omitempty"`

	HideCarriers bool `json:"hide_carriers,omitempty"`
}

func callerOf(u auth.User) string {
	c := caller{ReadOnly: u.ReadOnly}
	if u.Account != nil {
		c.Account = u.Account.Name
		c.HideCarriers = u.Account.HideCarriers
	} else if u.Operator != nil {
		c.Operator = u.Operator.Name
		c.Role = u.Operator.Role
		c.HideText = u.Operator.HideText
	}
	encoded, _ := json.Marshal(c) // it has only strings and flags
	return string(encoded)
}

func (c caller) user() auth.User {
	u := auth.User{ReadOnly: c.ReadOnly}
	if c.Account != "" {
		u.Account = &config.Account{Name: c.Account, HideCarriers: c.HideCarriers}
	} else if c.Operator != "" {
		u.Operator = &config.Operator{Name: c.Operator, Role: c.Role, HideText: c.HideText}
	}
	return u
}

// maxBody is room for the longest page of receipts.
const maxBody = 256 << 20

// Register adds a route that only other nodes call, for what the public answer would not let them merge.
func Register[In, Answer any](api huma.API, method, path string, answer func(context.Context, *In) (Answer, error)) {
	op := huma.Operation{OperationID: path, Method: method, Path: path, Hidden: true, MaxBodyBytes: maxBody, SkipValidateBody: true}
	huma.Register(api, op, func(ctx context.Context, in *In) (*endpoint.Output[Answer], error) {
		body, err := answer(ctx, in)
		return &endpoint.Output[Answer]{Body: body}, err
	})
}
