package engine

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/store"
	"github.com/smsgw/smsgw/gateway/internal/wire"
	"github.com/smsgw/smsgw/smpp"
)

// Refused submits are recorded at this rate for each account, so that a client in a loop cannot fill the disk.
const (
	refusalsPerSecond = 10
	refusalsBurst     = 1000
)

type account struct {
	*config.Account
	rate      *rate.Limiter // nil for no limit
	refusals  *rate.Limiter
	pace      pace
	endpoints map[string]*endpoint // by lane
	calls     int
	receivers []*Receiver
	turn      int // of the receiver that got the last notice
}

// with returns a, or a new account if it is nil, with a configuration.
func (a *account) with(c *config.Account) *account {
	if a == nil {
		a = &account{refusals: rate.NewLimiter(refusalsPerSecond, refusalsBurst), endpoints: make(map[string]*endpoint)}
	}
	a.Account, a.rate = c, limiter(a.rate, c.Rate, cmp.Or(c.Burst, int(math.Ceil(c.Rate))))
	return a
}

// limiter keeps the old limiter, and so its debt, if nothing has changed.
func limiter(old *rate.Limiter, perSecond float64, burst int) *rate.Limiter {
	switch {
	case perSecond == 0:
		return nil
	case old != nil && old.Limit() == rate.Limit(perSecond) && old.Burst() == burst:
		return old
	default:
		return rate.NewLimiter(rate.Limit(perSecond), burst)
	}
}

// stamp gives a message what follows from its account.
func (a *account) stamp(m *timeline.Envelope, now timeline.Time) {
	m.DropText = a.DropText
	if !m.OwnValidity {
		m.Expires = max(now, m.SendAt).Add(a.Validity.Duration)
	}
}

// capped checks an account's caps for that many more parts.
func (e *Engine) capped(a *account, parts int, clock time.Time) *wire.Refusal {
	today := store.DayOf(timeline.At(clock))
	used := func(days int) (n int) {
		for back := range store.Day(days) {
			n += int(e.book.Count(store.Counter{Account: a.Name, Day: today - back}))
		}
		return n
	}
	switch {
	case a.DailyCap > 0 && used(1)+parts > a.DailyCap:
		return wire.Refuse(smpp.StatusSubmitFailed, fmt.Sprintf("the account's daily cap of %d parts is reached", a.DailyCap))
	case a.MonthlyCap > 0 && used(clock.UTC().Day())+parts > a.MonthlyCap:
		return wire.Refuse(smpp.StatusSubmitFailed, fmt.Sprintf("the account's monthly cap of %d parts is reached", a.MonthlyCap))
	}
	return nil
}

// admit checks an account's limits for that many more messages and parts, and charges its rate.
func (e *Engine) admit(a *account, messages, parts int, clock time.Time) *wire.Refusal {
	switch refusal := e.capped(a, parts, clock); {
	case refusal != nil:
		return refusal
	case a.MaxBacklog > 0 && messages > 0 && int(e.book.Count(store.Counter{Account: a.Name}))+messages > a.MaxBacklog:
		return wire.Refuse(smpp.StatusQueueFull, fmt.Sprintf("the account's backlog of %d messages is full", a.MaxBacklog))
	case a.rate == nil:
		return nil
	case a.rate.TokensAt(clock) < float64(min(parts, a.rate.Burst())):
		return wire.Refuse(smpp.StatusThrottled, fmt.Sprintf("the account's rate of %g parts a second is exceeded", a.Rate))
	}
	// More parts than a burst are taken on credit, or they could never be sent.
	for ; parts > 0; parts -= a.rate.Burst() {
		a.rate.ReserveN(clock, min(parts, a.rate.Burst()))
	}
	return nil
}
