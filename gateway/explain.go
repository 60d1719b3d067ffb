package gateway

import (
	"errors"
	"fmt"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/pricelists"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/report/routing"
)

// What [Explain] gives.
type (
	// Explanation says where a message would go, and why.
	Explanation = routing.Explanation
	// Candidate is a carrier that a message may take.
	Candidate = routing.Candidate
)

// Explain routes a message on paper. The account may be empty if there is only one, and live may be nil.
func Explain(c *config.Config, live *Status, account, from, to string) (Explanation, error) {
	return explain(c, nil, live, account, from, to)
}

func explain(c *config.Config, stored pricelists.Set, live *Status, account, from, to string) (Explanation, error) {
	carriers := make(map[string]routing.Standing)
	if live != nil {
		for _, carrier := range live.Carriers {
			carriers[carrier.Name] = routing.Standing{Health: carrier.Health, Hold: shared.Hold(carrier.Hold), PassedOver: carrier.PassedOver}
		}
	}
	x, err := routing.Explain(settings.NewWithLists(c, stored), carriers, account, from, to)
	if errors.Is(err, routing.ErrWhichAccount) {
		err = fmt.Errorf("%w, with --account", err)
	}
	return x, err
}
