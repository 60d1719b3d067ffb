package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

// maxRecalled bounds the stored messages that a start reads for one guard.
const maxRecalled = 2 * saveMessages

// A recalled is what a guard needs of a stored message.
type recalled struct {
	pumping.Sighting
	route string
	units int
}

// Recall brings each guard to where it was. One that was never saved learns from the account's stored messages.
// It is called before the gate opens, and runs its own transactions.
func (g *Guards) Recall(ctx context.Context) error {
	upTo, err := g.restore()
	for _, a := range g.options.Settings.Load().Accounts {
		if !a.HasGuard() {
			continue
		}
		newestFirst, failure := g.storedAfter(ctx, a, upTo[a.Name])
		err = errors.Join(err, failure)
		g.options.DB.Do(func(*db.Tx) {
			for _, m := range slices.Backward(newestFirst) {
				g.learnOwn(a, &timeline.Envelope{Route: m.route, Units: m.units}, m.Sighting)
			}
		})
	}
	return err
}

func (g *Guards) storedAfter(ctx context.Context, a *settings.Account, after timeline.ID) (newestFirst []recalled, err error) {
	stored := local.Index{DB: g.options.DB.Store.Reader(), Source: g.options.DB}
	examined := 0
	for m, err := range stored.All(ctx, index.Query{Account: a.Name}) {
		if err != nil {
			return newestFirst, fmt.Errorf("reading what account %s has sent lately: %w", a.Name, err)
		}
		examined++
		if m.ID < after || examined > maxRecalled {
			break
		}
		blocked := m.Refusal == string(refusal.Pumping) && m.Suspicion != nil
		if m.Direction == timeline.Outbound && (m.Accepted() || blocked) {
			s := pumping.Sighting{To: a.Destination(m.To), At: m.AcceptedAt, Suspicion: m.Suspicion, Blocked: blocked}
			newestFirst = append(newestFirst, recalled{Sighting: s, route: m.Route, units: m.Units})
		}
	}
	return newestFirst, nil
}
