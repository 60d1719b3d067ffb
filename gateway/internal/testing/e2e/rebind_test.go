package e2e

import (
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestReloadAndStopUnderLoadRepeatNoInboundMessage(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	load := rig.StartInboundLoad(r.Carrier, 50)
	load.Receive(r)
	for i := range 3 {
		load.AwaitMore(200)
		old := r.Carrier.Binds()[0]
		r.Configure(rig.Setup{Carrier: fmt.Sprintf("system_type = \"v%d\"", i)})
		_, err := r.Run("reload")
		rig.Must(t, err)
		rig.Receive(t, "the old bind to end", old.Context().Done())
	}
	load.AwaitMore(200)
	r.Stop()
	r.Start()
	load.Receive(r)
	load.AwaitMore(200)
	load.ExpectEachOnce()
}
