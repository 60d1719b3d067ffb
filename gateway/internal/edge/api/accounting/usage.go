package accounting

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/report/conceal"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const maxUsageRows = 500_000

type usageInput struct {
	PeriodParameters
	By []string `query:"by" enum:"day,account,carrier,country" default:"day,account,carrier,country" doc:"What the rows are split by."`
	access.AccountParameter
}

// UsageKey is what a row of usage is about. A field is empty if the rows are not split by it.
type UsageKey struct {
	Day     string `json:"day"`
	Account string `json:"account"`
	Carrier string `json:"carrier" doc:"Also empty for messages that no carrier has taken."`
	Country string `json:"country" doc:"The handset's, as an ISO code; also empty if it is unknown."`
}

// UsageRow has the account's side, by when a message was accepted and the first
// carrier that took it, and the carriers' side, by when and where each part left.
type UsageRow struct {
	UsageKey
	Messages  int64 `json:"messages" doc:"Accepted from the account."`
	Parts     int64 `json:"parts" doc:"What those count for: the customer's parts."`
	Delivered int64 `json:"delivered" doc:"Of those messages."`
	Failed    int64 `json:"failed" doc:"Of those messages."`
	Submitted int64 `json:"submitted" doc:"Parts that the carrier took, counting every failover."`
	InDoubt   int64 `json:"in_doubt" doc:"Further parts that it may have taken."`
	Inbound   int64 `json:"inbound" doc:"Messages from handsets."`

	BillableParts int64         `json:"billable_parts" doc:"The parts to bill: those of parts that did not end without a carrier taking them."`
	Revenue       *price.Amount `json:"revenue,omitempty" doc:"What the account pays for those messages, after refunds. It is given where there are prices."`
	Cost          *price.Amount `json:"cost,omitempty" doc:"What the carrier charges for the parts that it took. It is for operators only."`
	Margin        *price.Amount `json:"margin,omitempty" doc:"Revenue less cost, likewise."`
}

// Usage is a report.
type Usage struct {
	From string     `json:"from"`
	To   string     `json:"to"`
	Zone string     `json:"zone"`
	Rows []UsageRow `json:"rows" nullable:"false"`

	Currency string `json:"currency,omitempty" doc:"Of the amounts."`
}

func (rt *Routes) registerUsage(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-usage", Method: http.MethodGet, Path: "/v1/usage", Summary: "Get usage by day, account, carrier and country",
	}, func(ctx context.Context, in *usageInput) (*endpoint.Output[Usage], error) {
		u, err := rt.usage(ctx, in)
		return &endpoint.Output[Usage]{Body: u}, err
	})
	huma.Register(api, huma.Operation{
		OperationID: "export-usage", Method: http.MethodGet, Path: "/v1/usage.csv", Summary: "Export usage as CSV",
	}, func(ctx context.Context, in *usageInput) (*huma.StreamResponse, error) {
		u, err := rt.usage(ctx, in)
		return endpoint.CSV("usage.csv", endpoint.ForExport(ctx, u).rows), err
	})
}

func (u Usage) rows(write func(...string) error) error {
	total := u.Total()
	names := []string{"day", "account", "carrier", "country", "messages", "parts", "delivered", "failed", "submitted", "in_doubt", "inbound", "billable_parts"}
	err := write(append(names, total.AmountNames()...)...)
	for _, r := range u.Rows {
		cells := []string{r.Day, r.Account, r.Carrier, r.Country}
		for _, n := range [...]int64{r.Messages, r.Parts, r.Delivered, r.Failed, r.Submitted, r.InDoubt, r.Inbound, r.BillableParts} {
			cells = append(cells, strconv.FormatInt(n, 10))
		}
		err = cmp.Or(err, write(append(cells, r.Amounts(total)...)...))
	}
	return err
}

var errTooManyRows = errors.New("that is more than 500,000 rows; take fewer days, or split by less")

func (rt *Routes) usage(ctx context.Context, in *usageInput) (Usage, error) {
	account, err := access.Account(ctx, in.Account)
	if err != nil {
		return Usage{}, err
	}
	if access.HidesCarriers(ctx) {
		in.By = slices.DeleteFunc(slices.Clone(in.By), func(by string) bool { return !conceal.AllowsDimension(by) })
	}
	p, err := in.read()
	if err != nil {
		return Usage{}, err
	}
	u := Usage{From: p.from, To: p.to, Zone: p.zone.String(), Rows: []UsageRow{}}
	priced := rt.priced(ctx, account)
	if priced {
		u.Currency = rt.Engine.Settings().Currency
	}
	if rt.Peers.Spans() {
		return rt.usageAll(ctx, u)
	}
	sums := make(map[UsageKey]*store.Usage)
	err = ledger.Usage(ctx, rt.DB, p.earliest, p.latest, func(m store.UsageKey, row *store.Usage) error {
		day := p.dayOf(m.Slot)
		clear(row[store.Charged:]) // those are for statements
		if !p.has(day) || (account != "" && m.Account != account) || *row == (store.Usage{}) {
			return nil
		}
		key := UsageKey{Day: in.keep("day", day), Account: in.keep("account", m.Account), Carrier: in.keep("carrier", m.Carrier), Country: in.keep("country", m.Country)}
		if sums[key] == nil {
			sums[key] = new(store.Usage)
		}
		sums[key].Add(row)
		if len(sums) > maxUsageRows {
			return errTooManyRows
		}
		return ctx.Err()
	})
	if errors.Is(err, errTooManyRows) {
		return u, problem.Invalid("query", err.Error())
	} else if err != nil {
		return u, problem.Internal(ctx, rt.Log, err)
	}
	for _, key := range slices.SortedFunc(maps.Keys(sums), UsageKey.compare) {
		s := sums[key]
		row := UsageRow{
			UsageKey: key, Messages: s[store.Messages], Parts: s[store.Parts], Delivered: s[store.Delivered], Failed: s[store.Failed],
			Submitted: s[store.Submitted], InDoubt: s[store.InDoubt], Inbound: s[store.Inbound], BillableParts: s[store.Parts] - s[store.Unsent],
		}
		row.addMoney(ctx, s, priced)
		u.Rows = append(u.Rows, row)
	}
	return u, nil
}

func (in *usageInput) keep(dimension, value string) string {
	if slices.Contains(in.By, dimension) {
		return value
	}
	return ""
}

func (k UsageKey) compare(l UsageKey) int {
	return cmp.Or(cmp.Compare(k.Day, l.Day), cmp.Compare(k.Account, l.Account), cmp.Compare(k.Carrier, l.Carrier), cmp.Compare(k.Country, l.Country))
}

// usageAll gives u its rows. It names the days, lest midnight pass between the journals.
func (rt *Routes) usageAll(ctx context.Context, u Usage) (Usage, error) {
	g, err := peer.GatherAll[Usage](ctx, rt.Peers, peer.CurrentCall(ctx).At("/v1/usage").With("from", u.From).With("to", u.To))
	if err != nil {
		return u, err
	}
	u.Rows = mergeUsage(g.Answers)
	if len(u.Rows) > maxUsageRows {
		return u, problem.Invalid("query", errTooManyRows.Error())
	}
	return u, nil
}

func mergeUsage(reports []Usage) []UsageRow {
	sums := make(map[UsageKey]UsageRow)
	for _, report := range reports {
		for _, r := range report.Rows {
			s := sums[r.UsageKey]
			s.UsageKey = r.UsageKey
			s.Add(r)
			sums[r.UsageKey] = s
		}
	}
	rows := slices.AppendSeq([]UsageRow{}, maps.Values(sums))
	slices.SortFunc(rows, func(x, y UsageRow) int { return x.compare(y.UsageKey) })
	return rows
}
