package gateway

import (
	"errors"
	"fmt"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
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
	health := make(map[string]string)
	if live != nil {
		for _, carrier := range live.Carriers {
			health[carrier.Name] = carrier.Health
		}
	}
	x, err := routing.Explain(settings.New(c), health, account, from, to)
	if errors.Is(err, routing.ErrWhichAccount) {
		err = fmt.Errorf("%w, with --account", err)
	}
	return x, err
}
