package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/gateway/internal/core/dispatch"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
)

// A carrier is pointed out once it has taken this many parts in the last five minutes and delivered none.
const silentAfter = 5

type overviewPage struct {
	By, Last string
	Status   monitor.Status
	Ledger   accounting.Ledger
	NoLedger string // why
	Traffic  traffic.Chart
	Series   []series
	Charts   []chart
	Silent   []silence
}

// Minutes is the length of a chart's point.
func (p overviewPage) Minutes() int { return p.Traffic.StepSeconds / 60 }

// IsNew reports whether the gateway has yet to accept its first message.
func (p overviewPage) IsNew() bool { return p.NoLedger == "" && p.Ledger.Accepted == 0 }

// maxAccounts are listed. The rest are under Settings.
const maxAccounts = 20

// Accounts returns those that most need an eye: the paused, then those with the longest backlog, then those that are bound.
func (p overviewPage) Accounts() []monitor.AccountStatus {
	if len(p.Status.Accounts) <= maxAccounts {
		return p.Status.Accounts
	}
	return slices.SortedStableFunc(slices.Values(p.Status.Accounts), func(a, b monitor.AccountStatus) int {
		return cmp.Or(cmp.Compare(b.Hold, a.Hold), cmp.Compare(b.Backlog, a.Backlog), cmp.Compare(b.Binds, a.Binds))
	})[:maxAccounts]
}

type silence struct{ Carrier, Evidence string }

func overview(v *visit) error {
	if !v.Operator() {
		return v.redirect("/messages")
	}
	p := overviewPage{By: cmp.Or(v.Param("by"), "carrier"), Last: cmp.Or(v.Param("last"), "1h")}
	query := v.params("carrier", "account", "country")
	query.Set("by", p.By)
	query.Set("last", p.Last)
	// At once, because each waits a little for a node that is away.
	var recent traffic.Chart
	var asking errgroup.Group
	asking.Go(into(&p.Traffic, v, "/v1/traffic", query))
	asking.Go(into(&recent, v, "/v1/traffic", url.Values{"by": {"carrier"}, "last": {"5m"}, "limit": {"100"}}))
	asking.Go(func() (err error) {
		p.Status, err = v.status()
		return err
	})
	ledger, err := get[accounting.Ledger](v, "/v1/ledger", nil)
	p.NoLedger, err = unavailable(err)
	p.Ledger = ledger
	err = cmp.Or(asking.Wait(), err)
	if err != nil {
		return err
	}
	p.Series = coloured(p.Traffic.Lines)
	p.Silent = silences(p.Status, recent)
	p.Charts = charts(p.Traffic, p.Series, v.zone)
	return render(v, "overview", p)
}

func into[Answer any](answer *Answer, v *visit, path string, query url.Values) func() error {
	return func() (err error) {
		*answer, err = get[Answer](v, path, query)
		return err
	}
}

// silences finds the carriers that are bound, but do not deliver.
func silences(status monitor.Status, recent traffic.Chart) (all []silence) {
	for _, line := range recent.Lines {
		bound := slices.ContainsFunc(status.Carriers, func(c monitor.CarrierStatus) bool { return c.Name == line.Name && c.Health != "down" })
		if t := line.Total; bound && t.Sent >= silentAfter && t.Delivered == 0 {
			all = append(all, silence{line.Name, fmt.Sprintf("it took %s, of which %s still lack a receipt", counted(t.Sent, "part"), grouped(t.Missing))})
		}
	}
	return all
}

// limit says what keeps a link from sending more.
func limit(l dispatch.Limit) string {
	return cmp.Or(map[dispatch.Limit]string{
		dispatch.LimitDown:       "It is not bound",
		dispatch.LimitReceiver:   "It only receives",
		dispatch.LimitPaused:     "Paused or draining",
		dispatch.LimitFailing:    "The carrier is failing",
		dispatch.LimitThrottling: "The carrier throttles it",
		dispatch.LimitWindow:     "Its window is full",
		dispatch.LimitRate:       "The configured rate",
		dispatch.LimitIdle:       "Nothing; it has room",
	}[l], string(l))
}
