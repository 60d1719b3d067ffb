// Package poll asks a carrier for a message's status when no final receipt has come.
//
// The time of the next poll is part of the message, so polling goes on after a restart or a takeover.
// Each poll is recorded before it is made, and one that fails is simply followed by the next.
//
// Its methods are called in a transaction.
package poll

import (
	"cmp"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// maxInterval is the longest time between two polls of one message.
const maxInterval = 12 * time.Hour

// Poller makes the polls of one journal.
type Poller struct {
	DB       *db.DB
	Settings *settings.Current
	// Ask makes one poll, outside any transaction. It returns once the answer is stored, and
	// says how long the carrier should then be left alone, which is zero unless the poll failed.
	Ask func(link.Poll) (rest time.Duration)

	carriers map[string]*carrier
}

type carrier struct {
	asking    int
	restUntil time.Time
}

// Poll asks about a message whose [timeline.Message.PollsNext] holds and whose time has come.
// It reports false if the carrier has no room for that at present, and the message must wait.
func (p *Poller) Poll(t *db.Tick, r *db.Record) bool {
	a := r.Current()
	configured := p.Settings.Load().Carrier(a.Carrier)
	if configured == nil || configured.PollAfter == 0 {
		t.Record(r, timeline.Event{Kind: timeline.KindPolled, Carrier: a.Carrier, Reason: "the carrier can no longer be asked"})
		return true
	}
	c := p.carrier(a.Carrier)
	if t.Clock().Before(c.restUntil) {
		t.WakeAt(c.restUntil)
		return false
	}
	if c.asking >= configured.Window {
		return false
	}
	poll := pollOf(r.Message, t.Now())
	interval := max(configured.PollAfter, min(poll.Age/2, maxInterval))
	c.asking++
	t.Record(r, timeline.Event{Kind: timeline.KindPolled, Carrier: a.Carrier, Due: t.Now().Add(interval)})
	t.AfterSync(func() { go p.ask(c, poll) })
	return true
}

func (p *Poller) carrier(name string) *carrier {
	if p.carriers == nil {
		p.carriers = make(map[string]*carrier)
	}
	if p.carriers[name] == nil {
		p.carriers[name] = new(carrier)
	}
	return p.carriers[name]
}

func pollOf(m *timeline.Message, now timeline.Time) link.Poll {
	a := m.Current()
	poll := link.Poll{Carrier: a.Carrier, From: cmp.Or(a.From, m.From.Addr), To: cmp.Or(a.To, m.To.Addr)}
	for _, part := range a.Parts {
		if part.Step == timeline.Taken && part.CarrierID != "" {
			poll.IDs = append(poll.IDs, part.CarrierID)
			poll.Age = now.UTC().Sub(part.SentAt.UTC())
		}
	}
	return poll
}

func (p *Poller) ask(c *carrier, poll link.Poll) {
	rest := p.Ask(poll)
	p.DB.Do(func(tx *db.Tx) {
		c.asking--
		if until := tx.Clock().Add(rest); until.After(c.restUntil) {
			c.restUntil = until
		}
		tx.Wake()
	})
}
