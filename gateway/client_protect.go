package gateway

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/protect"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/tool/replay"
)

// The answers about pumping. docs/protection.md describes the fields.
type (
	PumpingGuards = protect.PumpingGuards
	Incidents     = protect.Incidents
	RangeRules    = protect.RangeRules
	RangeRule     = pumping.RangeRule
	ReplaySummary = replay.Summary
)

// PumpingGuards returns the accounts that have a guard.
func (c Client) PumpingGuards(ctx context.Context) (PumpingGuards, error) {
	return call[PumpingGuards](ctx, c, http.MethodGet, "/v1/pumping/guards", nil)
}

// Incidents takes the parameters of GET /v1/pumping/incidents.
func (c Client) Incidents(ctx context.Context, query url.Values) (Incidents, error) {
	return call[Incidents](ctx, c, http.MethodGet, "/v1/pumping/incidents?"+query.Encode(), nil)
}

// Ranges takes the parameters of GET /v1/pumping/ranges.
func (c Client) Ranges(ctx context.Context, query url.Values) (RangeRules, error) {
	return call[RangeRules](ctx, c, http.MethodGet, "/v1/pumping/ranges?"+query.Encode(), nil)
}

// SetRange takes an action, "allow" or "block".
func (c Client) SetRange(ctx context.Context, account, typedRange, action string) (RangeRule, error) {
	path, err := rangePath(account, typedRange)
	if err != nil {
		return RangeRule{}, err
	}
	return call[RangeRule](ctx, c, http.MethodPost, path+"/"+url.PathEscape(action), nil)
}

// ClearRange leaves a range to the guard again.
func (c Client) ClearRange(ctx context.Context, account, typedRange string) error {
	path, err := rangePath(account, typedRange)
	if err != nil {
		return err
	}
	return c.copy(ctx, http.MethodDelete, path, io.Discard)
}

func rangePath(account, typedRange string) (string, error) {
	r, err := pumping.ParseRange(typedRange)
	return "/v1/accounts/" + url.PathEscape(account) + "/ranges/" + url.PathEscape(string(r)), err
}

// ReplayPumping copies CSV with the columns accepted_at and to, and adds what the pumping guard would have said of each row.
// country reads national numbers, and may be empty. A learning period of zero stands for the default.
func ReplayPumping(in io.Reader, out io.Writer, country string, learning time.Duration) (ReplaySummary, error) {
	country = strings.ToUpper(strings.TrimSpace(country))
	if country != "" && plan.For(country) == nil {
		return ReplaySummary{}, fmt.Errorf("the country %q is unknown; use its two letters in ISO 3166, such as GB", country)
	}
	return replay.Run(in, out, replay.Options{Country: country, Learning: learning})
}
