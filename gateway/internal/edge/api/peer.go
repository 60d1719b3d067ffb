package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
	"github.com/smsgw/smsgw/gateway/internal/report/unmatched"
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

func callerOf(u auth.User) string {
	c := caller{ReadOnly: u.ReadOnly}
	if u.Account != nil {
		c.Account = u.Account.Name
	} else if u.Operator != nil {
		c.Operator, c.Role, c.HideText = u.Operator.Name, u.Operator.Role, u.Operator.HideText
	}
	encoded, _ := json.Marshal(c) // it has only strings and flags
	return string(encoded)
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
		routes.ServeHTTP(w, OnBehalf(r, c.user()))
	})
}

// The routes that only nodes call, for what the public answers would not let them merge.
const (
	herePath     = "/peer/here"
	requestPath  = "/peer/request"
	searchPath   = "/peer/search"
	standingPath = "/peer/standing"
	tallyPath    = "/peer/tally"
	straysPath   = "/peer/strays"
	diagnosePath = "/peer/diagnose"
)

// maxPeerBody is room for the longest page of receipts.
const maxPeerBody = 256 << 20

func (a *API) addPeerRoutes(api huma.API) {
	peerRoute(api, http.MethodGet, herePath, func(context.Context, *struct{}) (bool, error) { return true, nil })
	peerRoute(api, http.MethodGet, standingPath, func(context.Context, *struct{}) (standing, error) { return a.standing(), nil })
	peerRoute(api, http.MethodGet, requestPath, func(_ context.Context, in *struct {
		Account string `query:"account"`
		Key     string `query:"key"`
	}) (bool, error) {
		return a.Engine.HasRequest(in.Account, in.Key), nil
	})
	peerRoute(api, http.MethodGet, searchPath, func(ctx context.Context, in *struct {
		SearchParameters
		Words bool `query:"words"`
	}) (Results, error) {
		return a.searchHere(ctx, &in.SearchParameters, in.Words)
	})
	peerRoute(api, http.MethodGet, tallyPath, func(ctx context.Context, in *struct {
		TrafficParameters
		Now time.Time `query:"now"`
	}) (traffic.Tally, error) {
		q, err := in.query(ctx)
		if err != nil {
			return traffic.Tally{}, err
		}
		return a.Engine.Traffic().Tally(q, in.Now), nil
	})
	peerRoute(api, http.MethodGet, straysPath, a.strays)
	peerRoute(api, http.MethodPost, diagnosePath, func(ctx context.Context, in *struct{ RawBody []byte }) ([]unmatched.Diagnosis, error) {
		var list []stray
		if err := json.Unmarshal(in.RawBody, &list); err != nil {
			return nil, a.internal(ctx, err)
		}
		return a.diagnose(ctx, list)
	})
}

func peerRoute[In, Answer any](api huma.API, method, path string, answer func(context.Context, *In) (Answer, error)) {
	op := huma.Operation{OperationID: path, Method: method, Path: path, Hidden: true, MaxBodyBytes: maxPeerBody, SkipValidateBody: true}
	huma.Register(api, op, func(ctx context.Context, in *In) (*struct{ Body Answer }, error) {
		body, err := answer(ctx, in)
		return &struct{ Body Answer }{body}, err
	})
}
