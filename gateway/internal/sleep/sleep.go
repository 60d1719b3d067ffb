// Package sleep sleeps in a way that a context can end.
package sleep

import (
	"context"
	"time"
)

// For reports false if ctx ended before the time had passed.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Backoff doubles from first with each try, up to limit.
func Backoff(first time.Duration, tries int, limit time.Duration) time.Duration {
	return min(first<<min(tries, 20), limit)
}
