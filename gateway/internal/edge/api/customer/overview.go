package customer

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// maxEndedBinds are listed beside those that are open.
const maxEndedBinds = 10

// AccountOverview is how an account stands, as far as that is its own business.
type AccountOverview struct {
	Name    string        `json:"name"`
	Paused  bool          `json:"paused" doc:"Its messages are accepted, and wait until an operator resumes it."`
	Sender  string        `json:"sender,omitempty" doc:"That of a request which names none."`
	Senders []string      `json:"senders,omitempty" doc:"Those that it may use, unless it may use any."`
	Numbers []string      `json:"numbers,omitempty" doc:"Inbound messages to these are its own."`
	Limits  AccountLimits `json:"limits"`
	Binds   []AccountBind `json:"binds" nullable:"false" doc:"Those that are open and the last ten that ended, newest first."`
	peer.Partial
}

// AccountLimits are the keys of the same names. One that is not set is left out.
type AccountLimits struct {
	Rate       float64    `json:"rate,omitempty" doc:"Parts a second."`
	Burst      int        `json:"burst,omitempty"`
	MaxBinds   int        `json:"max_binds"`
	MaxParts   int        `json:"max_parts,omitempty"`
	MaxBacklog *Allowance `json:"max_backlog,omitempty" doc:"In messages."`
	DailyCap   *Allowance `json:"daily_cap,omitempty" doc:"In parts, for the UTC day."`
	MonthlyCap *Allowance `json:"monthly_cap,omitempty" doc:"In parts, for the UTC month."`

	RecipientLimit  int      `json:"recipient_limit,omitempty"`
	RecipientPeriod float64  `json:"recipient_period,omitempty" doc:"In seconds."`
	RepeatPeriod    float64  `json:"repeat_period,omitempty" doc:"In seconds."`
	Countries       []string `json:"countries,omitempty"`
	Prefixes        []string `json:"prefixes,omitempty"`
	DenyCountries   []string `json:"deny_countries,omitempty"`
	DenyPrefixes    []string `json:"deny_prefixes,omitempty"`
}

// Allowance is a limit, and how much counts against it now.
type Allowance struct {
	Limit int `json:"limit"`
	Used  int `json:"used" doc:"For a cap, with what is reserved for follow-ups."`
}

// AccountBind is one of an account's SMPP connections.
type AccountBind struct {
	Mode     string    `json:"mode"`
	Peer     string    `json:"peer" doc:"The address that it came from."`
	State    string    `json:"state" enum:"binding,bound,closed,refused"`
	OpenedAt time.Time `json:"opened_at"`
	ClosedAt time.Time `json:"closed_at,omitzero"`
	Reason   string    `json:"reason,omitempty" doc:"Why it ended."`
}

func (rt *Routes) registerOverview(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-account-overview", Method: http.MethodGet, Path: "/v1/accounts/{name}/overview",
		Summary: "Get an account's binds and limits, and how much of those it has used",
	}, rt.getOverview)
}

func (rt *Routes) getOverview(ctx context.Context, in *NameParameter) (*endpoint.Output[AccountOverview], error) {
	a, err := account(ctx, rt.Engine.Settings(), in.Name)
	if err != nil {
		return nil, err
	}
	use, hold := rt.Engine.AccountUse(a)
	o := AccountOverview{
		Name: a.Name, Paused: hold != "", Sender: a.Config.Sender, Senders: written(a.Senders), Numbers: written(a.Config.Numbers),
		Limits: limitsOf(a, use),
	}
	if rt.Peers.Spans() {
		g, err := peer.Gather[AccountOverview](ctx, rt.Peers, rt.Peers.Nodes(), peer.CurrentCall(ctx))
		if err != nil {
			return nil, err
		}
		for _, other := range g.Answers {
			o.Binds = append(o.Binds, other.Binds...)
		}
		o.Incomplete = peer.NotAnswering(g.Unreachable...)
	} else {
		o.Binds = rt.bindsHere(a.Name)
	}
	o.Binds = latest(o.Binds)
	return &endpoint.Output[AccountOverview]{Body: o}, nil
}

func limitsOf(a *settings.Account, use admit.Use) AccountLimits {
	allowance := func(limit, used int) *Allowance {
		if limit == 0 {
			return nil
		}
		return &Allowance{Limit: limit, Used: used}
	}
	c := a.Config
	return AccountLimits{
		Rate: a.Rate.PerSecond, Burst: a.Rate.Burst, MaxBinds: c.MaxBinds, MaxParts: a.MaxParts,
		MaxBacklog: allowance(a.MaxBacklog, use.Backlog),
		DailyCap:   allowance(a.DailyCap, use.Today+use.Reserved),
		MonthlyCap: allowance(a.MonthlyCap, use.Month+use.Reserved),

		RecipientLimit: c.RecipientLimit, RecipientPeriod: c.RecipientPeriod.Seconds(), RepeatPeriod: c.RepeatPeriod.Seconds(),
		Countries: c.Countries, Prefixes: withPlus(c.Prefixes), DenyCountries: c.DenyCountries, DenyPrefixes: withPlus(c.DenyPrefixes),
	}
}

func withPlus(prefixes []settings.Prefix) (all []string) {
	for _, p := range prefixes {
		all = append(all, "+"+p.Digits)
	}
	return all
}

// written returns patterns as a setting has them.
func written(patterns settings.Patterns) (all []string) {
	for _, p := range patterns {
		text := p.Key
		if p.Prefix {
			text += "*"
		}
		all = append(all, text)
	}
	return all
}

func (rt *Routes) bindsHere(name string) (binds []AccountBind) {
	for _, c := range rt.Captures.List() {
		if c.Side == "application" && c.Name == name {
			binds = append(binds, AccountBind{Mode: c.Mode, Peer: c.Peer, State: c.State, OpenedAt: c.OpenedAt, ClosedAt: c.ClosedAt, Reason: c.Reason})
		}
	}
	return binds
}

// latest returns the binds that are open and the last that ended, newest first.
func latest(binds []AccountBind) []AccountBind {
	slices.SortFunc(binds, func(a, b AccountBind) int { return b.OpenedAt.Compare(a.OpenedAt) })
	kept := []AccountBind{}
	ended := 0
	for _, b := range binds {
		if !b.ClosedAt.IsZero() {
			ended++
		}
		if b.ClosedAt.IsZero() || ended <= maxEndedBinds {
			kept = append(kept, b)
		}
	}
	return kept
}
