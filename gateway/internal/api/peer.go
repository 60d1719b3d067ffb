package api

import (
	"encoding/json"
	"net/http"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/auth"
)

// callerHeader carries a [caller] between nodes. Only [API.Peer] reads it.
const callerHeader = "Smsgw-Caller"

// A caller is what the routes need to know of a user whom another node has let in.
type caller struct {
	Account  string `json:"account,omitempty"`
	Operator string `json:"operator,omitempty"`
	Role     string `json:"role,omitempty"`
	HideText bool   `json:"hide_text,omitempty"`
	ReadOnly bool   `json:"read_only,omitempty"`
}

func (c caller) user() auth.User {
	u := auth.User{ReadOnly: c.ReadOnly}
	if c.Account != "" {
		u.Account = &config.Account{Name: c.Account}
	} else if c.Operator != "" {
		u.Operator = &config.Operator{Name: c.Operator, Role: c.Role, HideText: c.HideText}
	}
	return u
}

// Peer returns the handler for other nodes' requests, which it answers for this journal alone.
// It believes what they say of the caller, so it must be served only to the cluster.
func (a *API) Peer() http.Handler {
	alone := *a
	alone.forPeers = true
	routes := alone.routes()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var c caller
		if json.Unmarshal([]byte(r.Header.Get(callerHeader)), &c) != nil {
			Problem(w, http.StatusUnauthorized, "the request does not say whom it is for")
			return
		}
		routes.ServeHTTP(w, as(r, c.user()))
	})
}
