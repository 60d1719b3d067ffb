package accounting

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
)

// Between returns the whole gateway's usage on some days in UTC, by account, carrier and country, for another route's answer.
func (rt *Routes) Between(ctx context.Context, first, last time.Time) ([]UsageRow, error) {
	days := PeriodParameters{From: first.UTC().Format(time.DateOnly), To: last.UTC().Format(time.DateOnly), Zone: "UTC"}
	in := usageInput{PeriodParameters: days, By: []string{"account", "carrier", "country"}}
	if !rt.Peers.Spans() {
		u, err := rt.usage(ctx, &in)
		return u.Rows, err
	}
	query := url.Values{"from": {in.From}, "to": {in.To}, "by": {"account,carrier,country"}}
	g, err := peer.GatherAll[Usage](ctx, rt.Peers, peer.Call{Method: http.MethodGet, Path: "/v1/usage", Query: query})
	return mergeUsage(g.Answers), err
}
