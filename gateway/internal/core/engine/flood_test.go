package engine

import (
	"testing"
	"time"
)

func TestFloodOfReceiptsHoldsSendingBackUntilItEbbs(t *testing.T) {
	var f flood
	clock := time.Now()
	for i, turn := range []struct {
		after          time.Duration
		receipts, want int
	}{
		{0, 100, 5000},
		{time.Millisecond, 800, 600},
		{time.Millisecond, 40, 30}, // a short turn between two full ones
		{time.Millisecond, 0, 1},
		{floodLasts, 40, 5000},
		{time.Millisecond, 800, 600}, // with no debt from the calm turn
	} {
		clock, f.receipts = clock.Add(turn.after), turn.receipts
		sent := 0
		for f.turn(0, clock); sent < 5000 && !f.holdsBack(clock); sent++ {
			f.sent(1)
		}
		if sent != turn.want {
			t.Errorf("turn %d sends %d parts, want %d", i, sent, turn.want)
		}
	}
}
