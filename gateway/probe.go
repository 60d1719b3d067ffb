package gateway

import (
	"context"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/tool/probe"
)

// What [Probe] takes and gives.
type (
	ProbeRequest = probe.Request
	ProbeReport  = probe.Report
)

// ProbeText is the message that [Probe] sends.
const ProbeText = probe.Text

// Probe binds to a carrier, sends one message and waits for its receipt. It needs
// no running gateway. With an error, the report has what was found until then.
func Probe(ctx context.Context, c *config.Carrier, r ProbeRequest) (ProbeReport, error) {
	return probe.Run(ctx, c, r)
}
