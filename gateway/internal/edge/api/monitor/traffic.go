package monitor

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
)

// TrafficParameters are those of a chart.
type TrafficParameters struct {
	By      string `query:"by" enum:"carrier,account,country" doc:"What to give a series for each of."`
	Carrier string `query:"carrier" maxLength:"64"`
	Country string `query:"country" pattern:"^[A-Za-z]{2}$" patternDescription:"two letters, such as GB"`
	Last    string `query:"last" default:"1h" maxLength:"32" doc:"How far back to go, up to 24h."`
	Step    string `query:"step" maxLength:"32" doc:"The length of a point, in whole minutes. The default gives at most 60 points."`
	Limit   int    `query:"limit" minimum:"1" maximum:"100" default:"20" doc:"The most series."`
	access.AccountParameter
}

func (in *TrafficParameters) query(ctx context.Context) (q traffic.Query, err error) {
	q = traffic.Query{By: in.By, Carrier: in.Carrier, Country: strings.ToUpper(in.Country), Limit: in.Limit}
	if q.Last, err = time.ParseDuration(in.Last); err != nil || q.Last < time.Minute || q.Last > traffic.Span {
		return q, problem.Invalid("query.last", "use a duration from 1m to 24h")
	}
	q.Step = time.Duration(math.Ceil(q.Last.Hours())) * time.Minute
	if in.Step != "" {
		q.Step, err = time.ParseDuration(in.Step)
	}
	if err != nil || q.Step <= 0 || q.Step > q.Last || q.Step%time.Minute != 0 || q.Last > q.Step*traffic.MaxPoints {
		return q, problem.Invalid("query.step", fmt.Sprintf("use whole minutes, such as 5m, that give 1 to %d points", traffic.MaxPoints))
	}
	q.Account, err = access.Account(ctx, in.Account)
	return q, err
}

func (rt *Routes) registerTraffic(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-traffic", Method: http.MethodGet, Path: "/v1/traffic", Summary: "Chart outbound traffic over the last hours",
	}, func(ctx context.Context, in *TrafficParameters) (*endpoint.Output[traffic.Chart], error) {
		q, err := in.query(ctx)
		if err != nil {
			return nil, err
		} else if rt.Peers.Spans() {
			chart, err := rt.trafficAll(ctx, q, time.Now())
			return &endpoint.Output[traffic.Chart]{Body: chart}, err
		}
		return &endpoint.Output[traffic.Chart]{Body: rt.Traffic.Chart(q, time.Now())}, nil
	})
}

// trafficAll asks for counts, since percentiles cannot be added, and names the moment, since clocks differ.
func (rt *Routes) trafficAll(ctx context.Context, q traffic.Query, now time.Time) (traffic.Chart, error) {
	g, err := peer.Gather[traffic.Tally](ctx, rt.Peers, rt.Peers.Journals(), peer.CurrentCall(ctx).At(tallyPath).With("now", now.Format(time.RFC3339Nano)))
	chart := traffic.Draw(q, now, g.Answers...)
	chart.Incomplete = peer.NotAnswering(g.Unreachable...)
	return chart, err
}

type tallyInput struct {
	TrafficParameters
	Now time.Time `query:"now"`
}

// tally gives another node this journal's counts.
func (rt *Routes) tally(ctx context.Context, in *tallyInput) (traffic.Tally, error) {
	q, err := in.query(ctx)
	if err != nil {
		return traffic.Tally{}, err
	}
	return rt.Traffic.Tally(q, in.Now), nil
}
