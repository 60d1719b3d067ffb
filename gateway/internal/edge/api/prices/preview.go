package prices

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// maxChanges of each kind are listed. All are counted.
const maxChanges = 250

// PriceListUpdate is what a sheet changes in a list.
type PriceListUpdate struct {
	Name         string `json:"name"`
	Currency     string `json:"currency"`
	DryRun       bool   `json:"dry_run"`
	Created      bool   `json:"created" doc:"Whether the list is new."`
	Replaces     string `json:"replaces" doc:"The version that these changes are from."`
	Column       string `json:"column" doc:"The one that the prices were taken from."`
	Destinations int    `json:"destinations" doc:"How many have a price afterwards."`

	Rises   PriceChanges `json:"rises" doc:"The steepest first."`
	Falls   PriceChanges `json:"falls" doc:"The steepest first."`
	Added   PriceChanges `json:"added"`
	Removed PriceChanges `json:"removed"`

	LastWeek []PriceEstimate `json:"last_week,omitempty" doc:"One for the accounts and one for the carriers that use the list, if they had traffic."`
	Warnings []string        `json:"warnings,omitempty"`
}

// PriceChanges are those of one kind.
type PriceChanges struct {
	Count   int           `json:"count"`
	Changes []PriceChange `json:"changes" nullable:"false" doc:"The first 250."`
}

// PriceChange is the first difference for one destination.
type PriceChange struct {
	Destination string        `json:"destination"`
	Old         *price.Amount `json:"old,omitempty"`
	New         *price.Amount `json:"new,omitempty"`
	From        time.Time     `json:"from,omitzero" doc:"Absent if it takes effect at once."`
}

// Percent is how much the price moves, or zero if it appears, goes or was free.
func (c PriceChange) Percent() float64 {
	if c.Old == nil || c.New == nil || *c.Old == 0 {
		return 0
	}
	return 100 * float64(*c.New-*c.Old) / float64(*c.Old)
}

// PriceEstimate is what the parts of today and the seven days before come to at the old prices and at the new.
type PriceEstimate struct {
	Of    string `json:"of" enum:"accounts,carriers"`
	Parts int64  `json:"parts"`
	Old   Cost   `json:"old"`
	New   Cost   `json:"new" doc:"Once all the changes have begun."`
}

// Cost is a range, since usage knows only a number's country. Its ends are the same if each country has one price.
type Cost struct {
	Low      price.Amount `json:"low"`
	High     price.Amount `json:"high"`
	Unpriced int64        `json:"unpriced_parts" doc:"Parts to countries without a price, which are not in the sum."`
}

// String is one amount, or two.
func (c Cost) String() string {
	if c.Low == c.High {
		return c.Low.String()
	}
	return c.Low.String() + " to " + c.High.String()
}

func (rt *Routes) preview(ctx context.Context, u *PriceListUpdate, s *settings.Snapshot, old, next *price.List, now time.Time) {
	lastChange := u.compare(old, next, now)
	used := usersOf(s)[u.Name]
	if used.accounts == nil && used.carriers == nil {
		return
	}
	rows, err := rt.Usage.Between(ctx, now.AddDate(0, 0, -7), now)
	if err != nil {
		u.Warnings = append(u.Warnings, "last week's cost is not known: "+err.Error())
		return
	}
	networks := s.Config.Networks()
	u.LastWeek = estimate(rows, used, old.WithNetworks(networks).Spans(now), next.WithNetworks(networks).Spans(lastChange))
}

// compare fills in the changes, and returns when the last of them begins.
func (u *PriceListUpdate) compare(old, next *price.List, now time.Time) (last time.Time) {
	for range price.Histories(next.Entries()) {
		u.Destinations++
	}
	last = now
	for c := range price.Changes(old.Entries(), next.Entries(), now) {
		kind := &u.Falls
		switch {
		case c.Old == nil:
			kind = &u.Added
		case c.New == nil:
			kind = &u.Removed
		case *c.New > *c.Old:
			kind = &u.Rises
		}
		change := PriceChange{Destination: string(c.Destination), Old: c.Old, New: c.New, From: timeOf(c.From)}
		kind.Changes = append(kind.Changes, change)
		if change.From.After(last) && change.From.Before(now.AddDate(1, 0, 0)) { // some sheets end every price in 2099
			last = change.From
		}
	}
	for _, kind := range [...]*PriceChanges{&u.Rises, &u.Falls, &u.Added, &u.Removed} {
		kind.Count = len(kind.Changes)
		slices.SortFunc(kind.Changes, func(a, b PriceChange) int {
			return cmp.Or(cmp.Compare(math.Abs(b.Percent()), math.Abs(a.Percent())), cmp.Compare(a.Destination, b.Destination))
		})
		kind.Changes = append([]PriceChange{}, kind.Changes[:min(kind.Count, maxChanges)]...)
	}
	return last
}

func estimate(rows []accounting.UsageRow, used users, old, next func(country string) (price.Span, bool)) (estimates []PriceEstimate) {
	paid, charged := PriceEstimate{Of: "accounts"}, PriceEstimate{Of: "carriers"}
	slices.Sort(used.accounts)
	add := func(e *PriceEstimate, country string, parts int64) {
		e.Parts += parts
		e.Old.add(old, country, parts)
		e.New.add(next, country, parts)
	}
	for _, r := range rows {
		if _, uses := slices.BinarySearch(used.accounts, r.Account); uses {
			add(&paid, r.Country, r.BillableParts)
		}
		if slices.Contains(used.carriers, r.Carrier) {
			add(&charged, r.Country, r.Submitted)
		}
	}
	return slices.DeleteFunc([]PriceEstimate{paid, charged}, func(e PriceEstimate) bool { return e.Parts == 0 })
}

func (c *Cost) add(spanOf func(country string) (price.Span, bool), country string, parts int64) {
	span, priced := spanOf(country)
	if !priced {
		c.Unpriced += parts
		return
	}
	c.Low = plus(c.Low, span.Low, parts)
	c.High = plus(c.High, span.High, parts)
}

// plus adds the price of some parts to a sum, which stops at [price.Max].
func plus(sum, each price.Amount, parts int64) price.Amount {
	cost, fits := each.Times(int(parts))
	if total, ok := sum.Add(cost); ok && fits {
		return total
	}
	return price.Max
}
