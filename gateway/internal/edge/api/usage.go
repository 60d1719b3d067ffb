package api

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

	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const maxUsageRows = 500_000

type usageInput struct {
	From string   `query:"from" doc:"The first day, as 2027-01-05. The default is the first of the month."`
	To   string   `query:"to" doc:"The last day. The default is today."`
	Zone string   `query:"zone" default:"UTC" maxLength:"64" doc:"The time zone of the days, such as Europe/London."`
	By   []string `query:"by" enum:"day,account,carrier,country" default:"day,account,carrier,country" doc:"What the rows are split by."`
	AccountParameter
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

func (a *API) addUsage(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "get-usage", Method: http.MethodGet, Path: "/v1/usage", Summary: "Get usage by day, account, carrier and country",
	}, func(ctx context.Context, in *usageInput) (*struct{ Body Usage }, error) {
		u, err := a.usage(ctx, in)
		return &struct{ Body Usage }{u}, err
	})
	huma.Register(api, huma.Operation{
		OperationID: "export-usage", Method: http.MethodGet, Path: "/v1/usage.csv", Summary: "Export usage as CSV",
	}, func(ctx context.Context, in *usageInput) (*huma.StreamResponse, error) {
		u, err := a.usage(ctx, in)
		return csvResponse("usage.csv", u.rows), err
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

func (a *API) usage(ctx context.Context, in *usageInput) (Usage, error) {
	account, err := within(ctx, in.Account)
	if err != nil {
		return Usage{}, err
	}
	zone, err := time.LoadLocation(in.Zone)
	if err != nil {
		return Usage{}, invalid("query.zone", "name a time zone, such as Europe/London or UTC")
	}
	u := Usage{To: cmp.Or(in.To, time.Now().In(zone).Format(time.DateOnly)), Zone: zone.String(), Rows: []UsageRow{}}
	last, err := time.Parse(time.DateOnly, u.To)
	if err != nil {
		return u, invalid("query.to", "write a day, as 2027-01-05")
	}
	u.From = cmp.Or(in.From, last.Format("2006-01-")+"01")
	first, err := time.Parse(time.DateOnly, u.From)
	if err != nil || first.After(last) {
		return u, invalid("query.from", "write a day that is not after the last, as 2027-01-05")
	}
	if a.spans() {
		return a.usageAll(ctx, u)
	}
	sums, slot, day := make(map[UsageKey]*store.Usage), store.Slot(0), ""
	// Some zones skip midnight, so a day's slots are found by their dates, with a day to spare at each end.
	err = a.Engine.Usage(ctx, first.AddDate(0, 0, -1), last.AddDate(0, 0, 2), func(m store.Meter, row *store.Usage) error {
		if m.Slot != slot {
			slot, day = m.Slot, m.Slot.Time().In(zone).Format(time.DateOnly)
		}
		if day < u.From || day > u.To || (account != "" && m.Account != account) || *row == (store.Usage{}) {
			return nil
		}
		key := UsageKey{in.keep("day", day), in.keep("account", m.Account), in.keep("carrier", m.Carrier), in.keep("country", m.Country)}
		if sums[key] == nil {
			sums[key] = new(store.Usage)
		}
		if sums[key].Add(row); len(sums) > maxUsageRows {
			return errTooManyRows
		}
		return ctx.Err()
	})
	if errors.Is(err, errTooManyRows) {
		return u, invalid("query", err.Error())
	} else if err != nil {
		return u, a.internal(ctx, err)
	}
	for _, key := range slices.SortedFunc(maps.Keys(sums), UsageKey.compare) {
		s := sums[key]
		u.Rows = append(u.Rows, UsageRow{key, s[store.Messages], s[store.Parts], s[store.Delivered], s[store.Failed], s[store.Submitted], s[store.InDoubt], s[store.Inbound]})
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
