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

func (p *penalties) wait(ctx context.Context, c caller) error {
	now := time.Now()
	p.mu.Lock()
	state := p.callers[c]
	wait := max(state.next.Sub(now), 0)
	if state.failures >= freeFailures && wait <= maxWait {
		state.next = now.Add(wait + interval)
		p.callers[c] = state
	}
	p.mu.Unlock()
	switch {
	case wait == 0:
		return nil
	case wait > maxWait:
		return ErrTooMany
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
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
	state := p.callers[c]
	if now.Sub(state.next) > forgiveAfter {
		state.failures = 0
	}
	if state.failures++; state.next.Before(now) {
		state.next = now
	}
	p.callers[c] = state
}
