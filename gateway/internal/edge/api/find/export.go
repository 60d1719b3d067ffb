package find

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/access"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/endpoint"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/index"
)

// Bounds on an export. Past either it ends with a row that says how to go on.
const (
	maxExportRows = 1_000_000
	maxExportTime = 5 * time.Minute
)

func (rt *Routes) exportMessages(ctx context.Context, in *SearchParameters) (*huma.StreamResponse, error) {
	in.Limit = index.MaxLimit
	next := func() (Results, error) { // a file is passed on, and would be taken for whole
		page, err := rt.search(ctx, in)
		if err == nil && page.Incomplete != "" {
			err = problem.Unavailable(page.Incomplete + ", and an export needs every journal; try again shortly")
		}
		return endpoint.ForExport(ctx, page), err
	}
	page, err := next()
	if err != nil {
		return nil, err
	}
	return endpoint.CSV("messages.csv", func(write func(...string) error) error {
		names := []string{"id", "direction", "account", "from", "to", "state", "error", "parts", "carrier", "carrier_ids", "reference", "accepted_at", "final_at", "text"}
		amounts := rt.amountColumns(ctx)
		err := write(append(names, amounts...)...)
		var textsSince time.Time
		for rows, began := 0, time.Now(); err == nil; page, err = next() {
			for _, m := range page.Messages {
				cells := []string{m.ID, m.Direction, m.Account, m.From, m.To, m.State, m.Error, strconv.Itoa(len(m.Parts)), m.Carrier,
					strings.Join(m.CarrierIDs, " "), m.Reference, stamp(m.AcceptedAt), stamp(m.FinalAt), m.Text, m.Price, m.Cost}
				if err := write(cells[:len(names)+len(amounts)]...); err != nil {
					return err
				}
			}
			rows += len(page.Messages)
			in.Cursor = page.Cursor
			textsSince = cmp.Or(textsSince, page.TextsSince)
			if in.Cursor == "" && !textsSince.IsZero() {
				return errors.New("not every text before " + stamp(textsSince) + " was searched; export with the filter text for those")
			} else if in.Cursor == "" {
				break
			} else if rows >= maxExportRows || time.Since(began) > maxExportTime {
				return errors.New("the export reached its limit; go on with cursor " + in.Cursor)
			}
		}
		return err
	}), nil
}

// amountColumns returns the last columns of an export, which only a gateway with prices has.
func (rt *Routes) amountColumns(ctx context.Context) []string {
	switch {
	case !rt.Search.Settings().Priced:
		return nil
	case access.User(ctx).Operator == nil:
		return []string{"price"}
	default:
		return []string{"price", "cost"}
	}
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format("2006-01-02T15:04:05.000Z07:00")
}
