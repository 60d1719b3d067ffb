package ratelimit_test

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/core/ratelimit"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestMoreThanABurstIsTakenOnCreditAndOthersUseIsPaidBack(t *testing.T) {
	var l ratelimit.Limiter
	now := time.Unix(1e9, 0)
	rig.Equal(t, "the delay without a limit", l.Delay(1e6, now), 0)

	rate := settings.Rate{PerSecond: 10, Burst: 5}
	l.Set(rate)
	rig.Equal(t, "the delay for more than a burst", l.Delay(15, now), 0)
	l.Take(15, now)
	l.Charge(10, now)
	l.Set(rate)
	rig.Equal(t, "the delay in debt", l.Delay(1, now), 2100*time.Millisecond)
	rig.Equal(t, "the two reports", []int{l.Report(), l.Report()}, []int{15, 0})
}
