package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
)

// maxUsageRows are shown. The total and the export cover them all.
const maxUsageRows = 1000

type usagePage struct {
	accounting.Usage
	Total   accounting.UsageRow
	Omitted int64
	By      []string
	Fault   string
	CSV     string
	Status  monitor.Status
}

// Split reports whether the rows are split by a dimension.
func (p usagePage) Split(dimension string) bool { return slices.Contains(p.By, dimension) }

// AmountLabels head the columns of money. What is revenue to an operator is the price to an account.
func (p usagePage) AmountLabels(operator bool) (labels []string) {
	for _, name := range p.Total.AmountNames() {
		if !operator {
			name = "price"
		}
		labels = append(labels, capital(name))
	}
	return labels
}

// Dimensions are what the user may split usage by.
func (v *visit) Dimensions() []string {
	if !v.SeesCarriers() {
		return []string{"day", "account", "country"}
	}
	return []string{"day", "account", "carrier", "country"}
}

func usage(v *visit) (err error) {
	p := usagePage{By: v.Params("by")}
	query := v.params("from", "to", "account")
	if len(p.By) == 0 {
		p.By = slices.DeleteFunc(v.Dimensions(), func(by string) bool { return by == "country" })
	}
	query.Set("by", strings.Join(p.By, ","))
	query.Set("zone", cmp.Or(v.Param("zone"), v.Zone()))
	p.CSV = address("/download/v1/usage.csv", query)
	p.Usage, err = get[accounting.Usage](v, "/v1/usage", query)
	var status int
	if status, p.Fault, err = mistyped(err); err != nil {
		return err
	}
	v.zone = cmp.Or(zoneNamed(query.Get("zone")), v.zone) // so that the page names one zone
	p.Total = p.Usage.Total()
	if len(p.Rows) > maxUsageRows {
		p.Rows, p.Omitted = p.Rows[:maxUsageRows], int64(len(p.Rows)-maxUsageRows)
	}
	if p.Status, err = v.status(); err != nil {
		return err
	}
	return renderAs(v, status, "usage", p)
}
