package admit

import (
	"fmt"

	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Use is what counts against an account's caps and its backlog. Nodes exchange it as JSON.
type Use struct {
	Day      store.Day `json:"day"`
	Today    int       `json:"today"`
	Month    int       `json:"month"`
	Backlog  int       `json:"backlog"`
	Reserved int       `json:"reserved,omitempty"` // for follow-ups that may yet be sent, on whichever day
}

// Caps is the policy of an account's daily and monthly caps, and of its max_backlog. The
// counts follow from the events, so there is nothing to charge. It is used only in transactions.
type Caps struct {
	free
	elsewhere map[uint16]map[string]Use // by journal, and then by account
}

// Check implements [Policy].
func (c *Caps) Check(tx *db.Tx, r *Request) *refusal.Refusal {
	a := r.Account
	if r.Reserved || (!a.HasCap() && a.MaxBacklog == 0) {
		return nil
	}
	use := c.Total(tx, a)
	parts := r.Parts() + r.FollowUpParts
	messages := r.NewMessages()
	exceeds := func(used, limit int) bool { return limit > 0 && parts > 0 && used+use.Reserved+parts > limit }
	switch {
	case exceeds(use.Today, a.DailyCap):
		return refusal.New(refusal.CapReached, fmt.Sprintf("the account's daily cap of %d parts is reached", a.DailyCap))
	case exceeds(use.Month, a.MonthlyCap):
		return refusal.New(refusal.CapReached, fmt.Sprintf("the account's monthly cap of %d parts is reached", a.MonthlyCap))
	case r.Origin == Application && a.MaxBacklog > 0 && messages > 0 && use.Backlog+messages > a.MaxBacklog:
		return refusal.New(refusal.BacklogFull, fmt.Sprintf("the account's backlog of %d messages is full", a.MaxBacklog))
	}
	return nil
}

// UseOf returns what an account has used in this journal.
func UseOf(tx *db.Tx, a *settings.Account) Use {
	partsOn := func(day store.Day) int { return int(tx.Count(store.Counter{Account: a.Name, Day: day})) }
	today := store.DayOf(tx.Now())
	use := Use{
		Day: today, Today: partsOn(today),
		Backlog: int(tx.Count(store.Counter{Account: a.Name})), Reserved: int(tx.Count(store.Reserved(a.Name))),
	}
	if a.MonthlyCap > 0 {
		for back := range store.Day(tx.Clock().UTC().Day()) {
			use.Month += partsOn(today - back)
		}
	}
	return use
}

// Total adds the other journals' use, leaving out what they counted for a day or a month that is over.
func (c *Caps) Total(tx *db.Tx, a *settings.Account) Use {
	use := UseOf(tx, a)
	for _, uses := range c.elsewhere {
		other := uses[a.Name]
		use.Backlog += other.Backlog
		use.Reserved += other.Reserved
		if other.Day == use.Day {
			use.Today += other.Today
		}
		if other.Day <= use.Day && int(use.Day-other.Day) < tx.Clock().UTC().Day() {
			use.Month += other.Month
		}
	}
	return use
}

// Hear takes what another journal says of its accounts' use.
func (c *Caps) Hear(journal uint16, uses map[string]Use) {
	if c.elsewhere == nil {
		c.elsewhere = make(map[uint16]map[string]Use)
	}
	c.elsewhere[journal] = uses
}
