package gateway

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/binds"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/receipts"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
)

// The bodies of monitoring. docs/monitoring.md describes the fields.
type (
	Traffic      = traffic.Chart
	TrafficPoint = traffic.Point
	Binds        = binds.Binds
	Bind         = capture.Connection
	Capture      = binds.Capture
	Unmatched    = receipts.Unmatched
	Impact       = monitor.Impact
)

// Traffic takes the parameters of GET /v1/traffic.
func (c Client) Traffic(ctx context.Context, query url.Values) (Traffic, error) {
	return call[Traffic](ctx, c, http.MethodGet, "/v1/traffic?"+query.Encode(), nil)
}

// Binds takes the parameters of GET /v1/binds.
func (c Client) Binds(ctx context.Context, query url.Values) (Binds, error) {
	return call[Binds](ctx, c, http.MethodGet, "/v1/binds?"+query.Encode(), nil)
}

// Capture returns the latest PDUs of a connection.
func (c Client) Capture(ctx context.Context, bind uint64, limit int) (Capture, error) {
	return call[Capture](ctx, c, http.MethodGet, fmt.Sprintf("/v1/binds/%d/pdus?limit=%d", bind, limit), nil)
}

// Pcap writes all that is kept of a connection as a packet capture.
func (c Client) Pcap(ctx context.Context, bind uint64, w io.Writer) error {
	return c.copy(ctx, http.MethodGet, fmt.Sprintf("/v1/binds/%d/pcap", bind), w)
}

// Metrics writes the metrics, in Prometheus's text format.
func (c Client) Metrics(ctx context.Context, w io.Writer) error {
	return c.copy(ctx, http.MethodGet, "/metrics", w)
}

// Profile writes where the gateway spends its CPU time over the next seconds, for go tool pprof.
func (c Client) Profile(ctx context.Context, seconds int, w io.Writer) error {
	return c.copy(ctx, http.MethodGet, fmt.Sprintf("/debug/pprof/profile?seconds=%d", seconds), w)
}

// Drop unbinds and closes a connection.
func (c Client) Drop(ctx context.Context, bind uint64) (Bind, error) {
	return call[Bind](ctx, c, http.MethodPost, fmt.Sprintf("/v1/binds/%d/drop", bind), nil)
}

// Unmatched takes the parameters of GET /v1/unmatched.
func (c Client) Unmatched(ctx context.Context, query url.Values) (Unmatched, error) {
	return call[Unmatched](ctx, c, http.MethodGet, "/v1/unmatched?"+query.Encode(), nil)
}

// Impact returns the routes that would stop if a carrier were drained or paused.
func (c Client) Impact(ctx context.Context, carrier string) (Impact, error) {
	return call[Impact](ctx, c, http.MethodGet, "/v1/carriers/"+url.PathEscape(carrier)+"/impact", nil)
}
