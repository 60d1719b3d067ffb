package dispatch

import (
	"testing"
	"time"
)

func TestManyReceiptsHoldSendingBackUntilTheyHaveCaughtUp(t *testing.T) {
	var f receiptBackpressure
	clock := time.Now()
	for i, tick := range []struct {
		after          time.Duration
		receipts, want int
	}{
		{0, 100, 5000},
		{time.Millisecond, 800, 600},
		{time.Millisecond, 40, 30}, // a short tick between two full ones
		{time.Millisecond, 0, 1},
		{backpressureLasts, 40, 5000},
		{time.Millisecond, 800, 600}, // with no debt from the quiet tick
	} {
		clock = clock.Add(tick.after)
		sent := 0
		for f.beginTick(tick.receipts, 0, clock); sent < 5000 && !f.holdsBack(clock); sent++ {
			f.sent(1)
		}
		if sent != tick.want {
			t.Errorf("tick %d sends %d parts, want %d", i, sent, tick.want)
		}
	}
}
