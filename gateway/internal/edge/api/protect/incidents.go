package protect

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// ownIncidentsPath answers another node with this journal's share.
const ownIncidentsPath = "/peer/incidents"

// activeFor is how long after its last message an incident is shown as going on.
const activeFor = time.Hour

// PumpingIncident is the messages of one account that its guard has suspected in one range, with no pause of six hours.
type PumpingIncident struct {
	Account string    `json:"account"`
	Range   string    `json:"range" doc:"A country, such as AZ, or a + and the digits that a block's numbers begin with."`
	Signal  string    `json:"signal" enum:"run,block,country"`
	Reason  string    `json:"reason" doc:"Why its first message was suspected, with the figures."`
	BeganAt time.Time `json:"began_at"`
	LastAt  time.Time `json:"last_at"`
	Active  bool      `json:"active" doc:"It has had a message within the last hour."`

	Blocked  int    `json:"blocked" doc:"Messages that were refused."`
	Marked   int    `json:"marked" doc:"Messages that were sent all the same, under monitor."`
	Saved    string `json:"saved,omitempty" doc:"What the blocked messages would have cost, if there are prices."`
	Spent    string `json:"spent,omitempty" doc:"What the marked messages cost, likewise."`
	Currency string `json:"currency,omitempty"`

	Decision pumping.Action `json:"decision,omitempty" enum:"allow,block" doc:"What an operator has decided about this very range."`
	Chart    IncidentChart  `json:"chart"`
}

// IncidentChart is an incident's messages over time.
type IncidentChart struct {
	From        time.Time `json:"from"`
	StepSeconds float64   `json:"step_seconds"`
	Messages    []int     `json:"messages" doc:"In each step; at most 60."`
}

// Incidents is a list of them.
type Incidents struct {
	Incidents []PumpingIncident `json:"incidents" nullable:"false"`
	Omitted   int               `json:"omitted,omitempty" doc:"How many earlier ones the limit leaves out."`
	peer.Partial
}

type incidentsInput struct {
	Account string `query:"account" maxLength:"64"`
	Limit   int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
}

func (rt *Routes) registerIncidents(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-pumping-incidents", Method: http.MethodGet, Path: "/v1/pumping/incidents",
		Summary: "List what the pumping guards have blocked or marked, newest first (operators only)",
	}, rt.listIncidents)
	if rt.Peers.Asked {
		peer.Register(api, http.MethodGet, ownIncidentsPath, rt.ownIncidents)
	}
}

func (rt *Routes) ownIncidents(ctx context.Context, in *incidentsInput) ([]pumping.Incident, error) {
	if err := access.RequireOperator(ctx); err != nil {
		return nil, err
	}
	return rt.Engine.Protection.Incidents(in.Account), nil
}

func (rt *Routes) listIncidents(ctx context.Context, in *incidentsInput) (*endpoint.Output[Incidents], error) {
	found, err := rt.ownIncidents(ctx, in)
	if err != nil {
		return nil, err
	}
	list := Incidents{Incidents: []PumpingIncident{}}
	if rt.Peers.Spans() {
		shares, err := peer.Gather[[]pumping.Incident](ctx, rt.Peers, rt.Peers.Journals(), peer.CurrentCall(ctx).At(ownIncidentsPath))
		if err != nil {
			return nil, err
		}
		found = slices.Concat(shares.Answers...)
		list.Incomplete = peer.NotAnswering(shares.Unreachable...)
	}
	// A journal may have heard of an incident whose messages are all on one that is away.
	all := slices.DeleteFunc(pumping.Merge(found), func(in pumping.Incident) bool { return in.Blocked+in.Marked == 0 })
	list.Omitted = max(len(all)-in.Limit, 0)
	for _, incident := range all[:len(all)-list.Omitted] {
		list.Incidents = append(list.Incidents, describe(&incident, rt.Engine.Settings()))
	}
	return &endpoint.Output[Incidents]{Body: list}, nil
}

func describe(in *pumping.Incident, s *settings.Snapshot) PumpingIncident {
	shown := PumpingIncident{
		Account: in.Account, Range: in.Range, Signal: in.Signal, Reason: in.Reason,
		BeganAt: in.Began.UTC(), LastAt: in.Last.UTC(), Active: time.Since(in.Last.UTC()) < activeFor, Blocked: in.Blocked, Marked: in.Marked,
		Chart: IncidentChart{From: in.ChartBegins().UTC(), StepSeconds: in.Step.Seconds(), Messages: in.Counts},
	}
	if in.Priced {
		shown.Saved = amountOf(in.Blocked, in.Saved)
		shown.Spent = amountOf(in.Marked, in.Spent)
		shown.Currency = s.Currency
	}
	if a := s.Account(in.Account); a != nil {
		shown.Decision = a.Ranges.Of(pumping.Range(in.Range)).Action
	}
	return shown
}

func amountOf(messages int, amount price.Amount) string {
	if messages == 0 {
		return ""
	}
	return amount.String()
}
