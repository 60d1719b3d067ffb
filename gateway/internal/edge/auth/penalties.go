package auth

import (
	"context"
	"maps"
	"net/netip"
	"sync"
	"time"
)

const (
	freeFailures = 5
	// After the free ones, a caller gets one try in each interval, however many it makes at once.
	interval = time.Second
	maxWait  = 5 * time.Second
	// A caller is forgiven after this long without a try.
	forgiveAfter = 10 * time.Minute
	maxCallers   = 50_000
)

// A caller is a network and a name. Unknown names share one, so that inventing them gains nothing.
type caller struct {
	network netip.Prefix
	name    string
}

func callerOf(l Login, known bool) (c caller) {
	from := l.From.Unmap().WithZone("")
	c.network, _ = from.Prefix(min(from.BitLen(), 64)) // one IPv6 host has a whole /64
	if known {
		c.name = l.Name
	}
	return c
}

type penalty struct {
	failures int
	next     time.Time // the earliest next try
}

type penalties struct {
	mu      sync.Mutex
	callers map[caller]penalty
}

// of returns a caller's penalty. The lock is held.
func (p *penalties) of(c caller, now time.Time) penalty {
	if state := p.callers[c]; now.Sub(state.next) <= forgiveAfter {
		return state
	}
	return penalty{}
}

// due reports whether a caller has used up its free failures.
func (p *penalties) due(c caller) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.of(c, time.Now()).failures >= freeFailures
}

// wait holds a caller back until its turn, and reports whether it needed one.
func (p *penalties) wait(ctx context.Context, c caller) (bool, error) {
	p.mu.Lock()
	now := time.Now()
	state := p.of(c, now)
	wait := max(state.next.Sub(now), 0)
	if state.failures >= freeFailures && wait <= maxWait {
		state.next = now.Add(wait + interval)
		p.callers[c] = state
	}
	p.mu.Unlock()
	switch {
	case state.failures < freeFailures:
		return false, nil
	case wait > maxWait:
		return true, ErrTooMany
	}
	select {
	case <-time.After(wait):
		return true, nil
	case <-ctx.Done():
		return true, ctx.Err()
	}
}

func (p *penalties) note(c caller, success bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if success {
		delete(p.callers, c)
		return
	}
	now := time.Now()
	if p.callers == nil {
		p.callers = make(map[caller]penalty)
	}
	if len(p.callers) >= maxCallers { // keeps only the worse half, roughly
		maps.DeleteFunc(p.callers, func(_ caller, s penalty) bool { return s.failures < freeFailures || len(p.callers) > maxCallers/2 })
	}
	state := p.of(c, now)
	state.failures++
	if state.next.Before(now) {
		state.next = now
	}
	p.callers[c] = state
}
