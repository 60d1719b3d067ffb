package settings

import (
	"cmp"
	"math"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

// Carrier is a supplier that takes messages. docs/configuration.md describes the fields.
type Carrier struct {
	Name          string
	Binds, Window int
	Rate          Rate
	// WaitInDoubt is set if a part whose response never came is not sent again.
	WaitInDoubt bool
	// OneReceipt is set if one receipt stands for all parts of a long message.
	OneReceipt                  bool
	ReceiptTimeout, JoinTimeout time.Duration
	Rewrites                    []config.Rewrite
	Dialect                     *correlate.Dialect

	// Prices is what it charges, or nil if it has no price list.
	Prices *price.List
	// OverdueAfter is when a missing receipt begins to count against its delivery.
	OverdueAfter time.Duration

	OverHTTP bool
	// PollAfter is when it is first asked for the status of a part. It is zero if it cannot be.
	PollAfter   time.Duration
	FinalErrors []string

	Config *config.Carrier
}

func newCarrier(c *config.Carrier) *Carrier {
	// A burst of one would lose a little of the rate each time the clock wakes late.
	burst := cmp.Or(c.Burst, max(2, int(math.Ceil(c.Rate/20))))
	return &Carrier{
		Name: c.Name, Binds: c.Binds, Window: c.Window, Rate: Rate{PerSecond: c.Rate, Burst: burst}, WaitInDoubt: c.InDoubt == "wait",
		ReceiptTimeout: c.Receipts.Timeout.Duration, JoinTimeout: c.JoinTimeout.Duration, Dialect: &c.Receipts.Dialect,
		OneReceipt: c.Receipts.OnePerMessage, Config: c,
		OverHTTP: c.OverHTTP(), PollAfter: c.FirstPoll(), FinalErrors: c.FinalErrors,
		Rewrites: c.Rewrites, OverdueAfter: cmp.Or(c.Receipts.OverdueAfter.Duration, 2*time.Minute),
	}
}
