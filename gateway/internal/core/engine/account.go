package engine

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"golang.org/x/time/rate"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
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
	spent     int           // parts taken under it since the last report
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

// used returns what counts against an account's limits in this journal.
func (e *Engine) used(a *account, clock time.Time) Use {
	u := Use{Day: store.DayOf(timeline.At(clock)), Backlog: int(e.book.Count(store.Counter{Account: a.Name}))}
	u.Today = int(e.book.Count(store.Counter{Account: a.Name, Day: u.Day}))
	if a.MonthlyCap > 0 {
		for back := range store.Day(clock.UTC().Day()) {
			u.Month += int(e.book.Count(store.Counter{Account: a.Name, Day: u.Day - back}))
		}
	}
	return u
}

func (a *account) counted() bool { return a.DailyCap > 0 || a.MonthlyCap > 0 || a.MaxBacklog > 0 }

// capped checks an account's caps and its backlog for that many more messages and parts.
func (e *Engine) capped(a *account, messages, parts int, clock time.Time) *pdu.Refusal {
	if !a.counted() {
		return nil
	}
	switch u := e.shares.add(a.Name, e.used(a, clock), clock); {
	case a.DailyCap > 0 && u.Today+parts > a.DailyCap:
		return pdu.Refuse(smpp.StatusSubmitFailed, fmt.Sprintf("the account's daily cap of %d parts is reached", a.DailyCap))
	case a.MonthlyCap > 0 && u.Month+parts > a.MonthlyCap:
		return pdu.Refuse(smpp.StatusSubmitFailed, fmt.Sprintf("the account's monthly cap of %d parts is reached", a.MonthlyCap))
	case a.MaxBacklog > 0 && messages > 0 && u.Backlog+messages > a.MaxBacklog:
		return pdu.Refuse(smpp.StatusQueueFull, fmt.Sprintf("the account's backlog of %d messages is full", a.MaxBacklog))
	}
	return nil
}

// admit checks an account's limits for that many more messages and parts, and charges its rate.
func (e *Engine) admit(a *account, messages, parts int, clock time.Time) *pdu.Refusal {
	switch refusal := e.capped(a, messages, parts, clock); {
	case refusal != nil:
		return refusal
	case a.rate == nil:
		return nil
	case a.rate.TokensAt(clock) < float64(min(parts, a.rate.Burst())):
		return pdu.Refuse(smpp.StatusThrottled, fmt.Sprintf("the account's rate of %g parts a second is exceeded", a.Rate))
	}
	a.spent += parts
	charge(a.rate, parts, clock)
	return nil
}

// charge takes more parts than there are tokens for on credit. More than a burst could otherwise never be sent.
func charge(l *rate.Limiter, parts int, clock time.Time) {
	for ; l != nil && parts > 0; parts -= l.Burst() {
		l.ReserveN(clock, min(parts, l.Burst()))
	}
}

// Reader returns what reads an account's drafts now, and whether there is such an account.
func (e *Engine) Reader(account string) (request.Reader, bool) {
	e.book.Lock()
	defer e.book.Unlock()
	if account == "" && len(e.config.Accounts) == 1 {
		account = e.config.Accounts[0].Name
	}
	if a := e.accounts[account]; a != nil {
		return e.reader(a, time.Now()), true
	}
	return request.Reader{}, false
}

func (e *Engine) reader(a *account, clock time.Time) request.Reader {
	return request.Reader{Config: e.config, Account: a.Account, Now: clock}
}
