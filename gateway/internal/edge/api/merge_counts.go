package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
)

func (a *API) ledgerAll(ctx context.Context) (*struct{ Body Ledger }, error) {
	g, err := gatherAll[Ledger](ctx, a, callOf(ctx))
	return &struct{ Body Ledger }{mergeLedgers(g.answers)}, err
}

// mergeLedgers wants each to balance, so that a loss in one cannot hide behind a surplus in another.
func mergeLedgers(ledgers []Ledger) Ledger {
	sum, states := Ledger{Balanced: true, States: []StateCount{}}, make(map[string]int64)
	for _, l := range ledgers {
		sum.Balanced = sum.Balanced && l.Balanced
		sum.Accepted, sum.Final, sum.Open, sum.Removed = sum.Accepted+l.Accepted, sum.Final+l.Final, sum.Open+l.Open, sum.Removed+l.Removed
		sum.InDoubt, sum.Suppressed = sum.InDoubt+l.InDoubt, sum.Suppressed+l.Suppressed
		sum.Unmatched, sum.Unreadable = sum.Unmatched+l.Unmatched, sum.Unreadable+l.Unreadable
		sum.OldestWaiting, sum.OldestOwed = max(sum.OldestWaiting, l.OldestWaiting), max(sum.OldestOwed, l.OldestOwed)
		for _, s := range l.States {
			states[s.State] += s.Messages
		}
	}
	order := func(name string) timeline.State { state, _ := timeline.ParseState(name); return state }
	for _, name := range slices.SortedFunc(maps.Keys(states), func(x, y string) int { return cmp.Compare(order(x), order(y)) }) {
		sum.States = append(sum.States, StateCount{name, states[name]})
	}
	return sum
}

// usageAll gives u its rows. It names the days, lest midnight pass between the journals.
func (a *API) usageAll(ctx context.Context, u Usage) (Usage, error) {
	g, err := gatherAll[Usage](ctx, a, callOf(ctx).at("/v1/usage").with("from", u.From).with("to", u.To))
	if err != nil {
		return u, err
	}
	if u.Rows = mergeUsage(g.answers); len(u.Rows) > maxUsageRows {
		return u, invalid("query", errTooManyRows.Error())
	}
	return u, nil
}

func mergeUsage(reports []Usage) []UsageRow {
	sums := make(map[UsageKey]UsageRow)
	for _, report := range reports {
		for _, r := range report.Rows {
			s := sums[r.UsageKey]
			sums[r.UsageKey] = UsageRow{
				r.UsageKey, s.Messages + r.Messages, s.Parts + r.Parts, s.Delivered + r.Delivered, s.Failed + r.Failed,
				s.Submitted + r.Submitted, s.InDoubt + r.InDoubt, s.Inbound + r.Inbound,
			}
		}
	}
	rows := slices.AppendSeq([]UsageRow{}, maps.Values(sums))
	slices.SortFunc(rows, func(x, y UsageRow) int { return x.compare(y.UsageKey) })
	return rows
}

// trafficAll asks for counts, since percentiles cannot be added, and names the moment, since clocks differ.
func (a *API) trafficAll(ctx context.Context, q traffic.Query, now time.Time) (traffic.Chart, error) {
	g, err := gather[traffic.Tally](ctx, a, a.journals(), callOf(ctx).at(tallyPath).with("now", now.Format(time.RFC3339Nano)))
	chart := traffic.Draw(q, now, g.answers...)
	chart.Incomplete = silence(g.away...)
	return chart, err
}

// actOnAll counts in every journal before it acts in any, and then lets none take more than the others leave of the count.
func (a *API) actOnAll(ctx context.Context, count int, until time.Time) (*selectionOutput, error) {
	c := callOf(ctx).with("until", until.Format(time.RFC3339Nano))
	g, err := gatherAll[Selection](ctx, a, c.with("count", "0"))
	if err != nil {
		return nil, err
	}
	all := Selection{Until: until}
	for _, s := range g.answers {
		all.Matching += s.Matching
	}
	if count > 0 && all.Matching > count {
		return nil, tooMany(all.Matching, count)
	}
	for i, counted := range g.answers {
		if count == 0 || counted.Matching == 0 {
			continue
		}
		s, err := ask[Selection](ctx, a, g.from[i], c.with("count", strconv.Itoa(counted.Matching+count-all.Matching)))
		if refusal, ok := errors.AsType[*huma.ErrorModel](err); ok && refusal.Status == http.StatusConflict {
			return nil, huma.Error409Conflict(fmt.Sprintf("more than %d came to match meanwhile; %d were done, so count the rest again", count, all.Done))
		} else if err != nil {
			return nil, unavailable(fmt.Sprintf("%v did not finish, after %d were done elsewhere; count the rest again", g.from[i], all.Done))
		}
		all.Matching, all.Done = all.Matching-counted.Matching+s.Matching, all.Done+s.Done
	}
	return &selectionOutput{all}, nil
}

// eraseAll takes the journals in turn, because Elasticsearch refuses to delete a document twice at once.
func (a *API) eraseAll(ctx context.Context, body []byte) (*struct{ Body Erased }, error) {
	journals, err := a.allHere(ctx)
	if err != nil {
		return nil, err
	}
	c, sum := callOf(ctx), Erased{}
	c.body = body
	for _, p := range journals {
		e, failure := ask[Erased](ctx, a, p, c)
		if isAway(failure) {
			failure = unavailable(silence(p) + ", so the number may be left there; erase it again")
		}
		sum, err = Erased{sum.Erased + e.Erased, sum.Indexed + e.Indexed, sum.Open + e.Open}, cmp.Or(err, failure)
	}
	return &struct{ Body Erased }{sum}, err
}
