package accounting

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // a minimal system has none

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/conceal"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const maxUsageRows = 500_000

type usageInput struct {
	From string   `query:"from" doc:"The first day, as 2027-01-05. The default is the first of the month."`
	To   string   `query:"to" doc:"The last day. The default is today."`
	Zone string   `query:"zone" default:"UTC" maxLength:"64" doc:"The time zone of the days, such as Europe/London."`
	By   []string `query:"by" enum:"day,account,carrier,country" default:"day,account,carrier,country" doc:"What the rows are split by."`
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
}

// Usage is a report.
type Usage struct {
	From string     `json:"from"`
	To   string     `json:"to"`
	Zone string     `json:"zone"`
	Rows []UsageRow `json:"rows" nullable:"false"`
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
	err := write("day", "account", "carrier", "country", "messages", "parts", "delivered", "failed", "submitted", "in_doubt", "inbound")
	for _, r := range u.Rows {
		cells := []string{r.Day, r.Account, r.Carrier, r.Country}
		for _, n := range [...]int64{r.Messages, r.Parts, r.Delivered, r.Failed, r.Submitted, r.InDoubt, r.Inbound} {
			cells = append(cells, strconv.FormatInt(n, 10))
		}
		err = cmp.Or(err, write(cells...))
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
	zone, err := time.LoadLocation(in.Zone)
	if err != nil {
		return Usage{}, problem.Invalid("query.zone", "name a time zone, such as Europe/London or UTC")
	}
	u := Usage{To: cmp.Or(in.To, time.Now().In(zone).Format(time.DateOnly)), Zone: zone.String(), Rows: []UsageRow{}}
	last, err := time.Parse(time.DateOnly, u.To)
	if err != nil {
		return u, problem.Invalid("query.to", "write a day, as 2027-01-05")
	}
	u.From = cmp.Or(in.From, last.Format("2006-01-")+"01")
	first, err := time.Parse(time.DateOnly, u.From)
	if err != nil || first.After(last) {
		return u, problem.Invalid("query.from", "write a day that is not after the last, as 2027-01-05")
	}
	if rt.Peers.Spans() {
		return rt.usageAll(ctx, u)
	}
	sums := make(map[UsageKey]*store.Usage)
	slot := store.Slot(0)
	day := ""
	// Some zones skip midnight, so a day's slots are found by their dates, with a day to spare at each end.
	err = ledger.Usage(ctx, rt.DB, first.AddDate(0, 0, -1), last.AddDate(0, 0, 2), func(m store.UsageKey, row *store.Usage) error {
		if m.Slot != slot {
			slot = m.Slot
			day = m.Slot.Time().In(zone).Format(time.DateOnly)
		}
		if day < u.From || day > u.To || (account != "" && m.Account != account) || *row == (store.Usage{}) {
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
		u.Rows = append(u.Rows, UsageRow{
			UsageKey: key, Messages: s[store.Messages], Parts: s[store.Parts], Delivered: s[store.Delivered], Failed: s[store.Failed],
			Submitted: s[store.Submitted], InDoubt: s[store.InDoubt], Inbound: s[store.Inbound],
		})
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
			sums[r.UsageKey] = UsageRow{
				UsageKey: r.UsageKey, Messages: s.Messages + r.Messages, Parts: s.Parts + r.Parts, Delivered: s.Delivered + r.Delivered, Failed: s.Failed + r.Failed,
				Submitted: s.Submitted + r.Submitted, InDoubt: s.InDoubt + r.InDoubt, Inbound: s.Inbound + r.Inbound,
			}
		}
	}
	rows := slices.AppendSeq([]UsageRow{}, maps.Values(sums))
	slices.SortFunc(rows, func(x, y UsageRow) int { return x.compare(y.UsageKey) })
	return rows
}
