package customer

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Each change of the settings is synced on every node, so an account gets changesAtOnce on a node, and then one each changeEvery.
const (
	changesAtOnce = 10
	changeEvery   = time.Minute
)

// changeLimits bound how often each account is changed. The zero value is ready.
type changeLimits struct {
	mu       sync.Mutex
	accounts map[string]*rate.Limiter
}

func (c *changeLimits) allow(account string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.accounts == nil {
		c.accounts = make(map[string]*rate.Limiter)
	}
	if c.accounts[account] == nil {
		c.accounts[account] = rate.NewLimiter(rate.Every(changeEvery), changesAtOnce)
	}
	return c.accounts[account].Allow()
}
