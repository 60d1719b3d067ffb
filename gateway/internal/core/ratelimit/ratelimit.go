// Package ratelimit keeps parts to a rate that all journals of a cluster share.
// Each journal may use the whole rate, and is charged afterwards for what the others used.
package ratelimit

import (
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Limiter is a token bucket. The zero value has no limit. It is not safe for concurrent use.
type Limiter struct {
	rate       settings.Rate
	tokens     *rate.Limiter // nil for no limit
	unreported int
}

// Set changes the rate. If it is the same, the limiter keeps its debt.
func (l *Limiter) Set(r settings.Rate) {
	if r == l.rate {
		return
	}
	*l = Limiter{rate: r}
	if r.PerSecond > 0 {
		l.tokens = rate.NewLimiter(rate.Limit(r.PerSecond), r.Burst)
	}
}

// Delay returns how long it is until so many parts may be taken. More than
// a burst may be taken once the bucket is full, or they could never be sent.
func (l *Limiter) Delay(parts int, clock time.Time) time.Duration {
	if l.tokens == nil {
		return 0
	}
	lack := float64(min(parts, l.rate.Burst)) - l.tokens.TokensAt(clock)
	return time.Duration(math.Ceil(max(lack, 0) / l.rate.PerSecond * float64(time.Second)))
}

// Take uses the rate for parts of this journal, on credit if need be.
func (l *Limiter) Take(parts int, clock time.Time) {
	if l.tokens != nil {
		l.unreported += parts
		l.Charge(parts, clock)
	}
}

// Charge uses the rate for parts that another journal has taken.
func (l *Limiter) Charge(parts int, clock time.Time) {
	for ; l.tokens != nil && parts > 0; parts -= l.rate.Burst {
		l.tokens.ReserveN(clock, min(parts, l.rate.Burst))
	}
}

// Report returns the parts that were taken since it was last called.
func (l *Limiter) Report() int {
	parts := l.unreported
	l.unreported = 0
	return parts
}
