package engine

import (
	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// AccountUse returns what the gate counts against an account's limits, and the hold that is on it.
// The other journals' use is included only if the account has a cap or a max_backlog.
func (e *Engine) AccountUse(a *settings.Account) (use admit.Use, hold shared.Hold) {
	e.db.Do(func(tx *db.Tx) {
		use = e.gate.Caps.Total(tx, a)
		hold = e.carriers.Holds.On(shared.Account(a.Name))
	})
	return use, hold
}
