// Package pumping tells an account's usual traffic from SMS pumping, in which a script has codes sent to numbers that earn it money.
//
// It has no clock and no I/O. docs/protection.md describes it for operators. It rests on four ideas:
//
//   - Only new handsets are evidence. One that the account has served before always passes.
//   - Each range of numbers, from a block of a thousand up to a country, has an excess: how many more new handsets it has
//     had than its history explains (a CUSUM). A range with enough of it is suspect.
//   - A few suspect messages are normal. Suspect ranges are blocked only once those have used up an allowance that the whole
//     account shares, so an attack gains little by spreading over many ranges.
//   - What is blocked teaches nothing, and what got through before it is unlearned.
package pumping

import (
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
)

const (
	// DefaultLearning is how long a new guard only watches. It covers a weekend.
	DefaultLearning = 3 * 24 * time.Hour
	// LearningMessages is how many messages it must also have seen.
	LearningMessages = 100
	// minDigits is the length of the shortest number that is judged.
	minDigits = 7
)

// Guard watches one account. The zero value has seen nothing, and has no period of learning.
type Guard struct {
	// Learning is how long after its first message it only watches.
	Learning time.Duration

	account   account
	countries map[string]country // by ISO 3166 code, or else by calling code
	blocks    blocks
	served    served
	doubtful  []arrival // the latest new handsets that passed while their range had some excess, oldest first

	// base is set in a trial, which itself has only what it has changed.
	base *Guard
}

// account is what holds for all ranges together.
type account struct {
	Began, At          seconds
	Seen               uint64 // messages that have taught it
	News               uint32 // new handsets that have; it may wrap
	Messages, Handsets float64

	Blocks, Countries allowance
}

// Trial returns a guard that goes on from this one without changing it, to judge the messages of one request in turn.
// It must not be used once this one has learned more.
func (g *Guard) Trial() *Guard { return &Guard{Learning: g.Learning, account: g.account, base: g} }

// LearnsUntil returns the end of its period of learning, which is zero before its first
// message, and how many more messages it must see.
func (g *Guard) LearnsUntil() (end time.Time, messages int) {
	messages = LearningMessages - int(min(g.account.Seen, LearningMessages))
	if g.account.Seen == 0 {
		return time.Time{}, messages
	}
	return time.Unix(int64(g.account.Began), 0).UTC().Add(g.Learning), messages
}

// IsLearning reports whether it only watches.
func (g *Guard) IsLearning(at timeline.Time) bool {
	return g.account.Seen < LearningMessages || secondsOf(at) < g.account.Began+seconds(g.Learning/time.Second)
}

// Judge returns why a message should be blocked, or nil. It changes nothing.
func (g *Guard) Judge(d number.Destination, at timeline.Time) *timeline.Suspicion {
	now := secondsOf(at)
	blocks, countries := &g.account.Blocks, &g.account.Countries
	blocksSpent := blocks.hasRunOut(now, g.account.News)
	countriesSpent := countries.hasRunOut(now, g.account.News)
	if (!blocksSpent && !countriesSpent) || len(d.Digits) < minDigits || g.hasServed(fingerprintOf(d.Digits)) {
		return nil
	}
	p := g.pathOf(d, now)
	c := &p.country.History
	countryAttacked := countriesSpent && p.countryIsSuspect() && c.looksAttacked(&p) && (c.isBlocked(now) || c.Excess >= countries.joinsFrom())
	level, inSuspectBlock := p.suspectBlock(g)
	blockAttacked := inSuspectBlock && (countryAttacked || (blocksSpent && p.blocks[level].isBrisk(now))) && p.blocks[level].looksAttacked(&p)
	switch {
	case blockAttacked && (!countryAttacked || !c.isBlocked(now)): // the narrower, unless the attack is known to be wider
		return p.suspicionOfBlock(level)
	case countryAttacked:
		return p.suspicionOfCountry()
	default:
		return nil
	}
}

// Learn takes note of a message, with what [Guard.Judge] has said of it here or on another node.
func (g *Guard) Learn(d number.Destination, at timeline.Time, suspicion *timeline.Suspicion) {
	switch now := secondsOf(at); {
	case len(d.Digits) < minDigits:
	case suspicion != nil:
		g.learnBlocked(d, now, suspicion)
	default:
		g.learnPassed(d, now, !g.IsLearning(at))
	}
}

// Trust takes note of a message that an operator has vouched for. It teaches what is usual, and is no evidence of an attack.
func (g *Guard) Trust(d number.Destination, at timeline.Time) {
	if len(d.Digits) >= minDigits {
		g.learnPassed(d, secondsOf(at), false)
	}
}

// Forget removes what is known of one handset, and reports whether it had been served. The counts of its ranges stay.
func (g *Guard) Forget(digits string) (served bool) {
	served = g.hasServed(fingerprintOf(digits))
	g.served.remove(fingerprintOf(digits))
	g.takeDoubtful(func(a arrival) bool { return a.to.Digits == digits })
	value := valueOf(digits)
	for _, h := range g.blocks.all {
		if h.sequence.last == value {
			h.sequence = sequence{}
		}
	}
	for name, c := range g.countries {
		if c.History.sequence.last == value {
			c.History.sequence = sequence{}
			g.countries[name] = c
		}
	}
	return served
}

func (g *Guard) hasServed(f fingerprint) bool {
	return g.served.has(f) || (g.base != nil && g.base.served.has(f))
}
