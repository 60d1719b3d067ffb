package admit_test

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestTwilioCallbackWaitsUntilEveryNodeCanMakeIt(t *testing.T) {
	for format, taken := range map[int]bool{1: false, 2: true} {
		b := newBench(t, settingstest.Tables{})
		b.DB = dbtest.NewInFormat(t, format)
		b.gate.DB = b.DB.DB
		o := b.order(simple)
		o.Message.Hook = &timeline.Hook{Style: timeline.TwilioHook, Lane: "1"}
		_, refused := b.sendOrder(o)
		rig.Equal(t, "whether it was taken", refused == nil, taken)
	}
}
