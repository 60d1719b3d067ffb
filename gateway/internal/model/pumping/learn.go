package pumping

import (
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
)

// maxDoubtful bounds the handsets that can be unlearned.
const maxDoubtful = 4096

// An arrival is a message to a new handset.
type arrival struct {
	to number.Destination
	at seconds
}

// learnPassed takes a message that was let through for usual. If it is evidence too, it adds to the excess of its ranges.
func (g *Guard) learnPassed(d number.Destination, now seconds, isEvidence bool) {
	handset := fingerprintOf(d.Digits)
	isNew := !g.hasServed(handset)
	g.served.add(handset, now)
	if !isNew {
		name := countryName(d)
		c := g.countryOf(name, now)
		c.Messages++
		g.storeCountry(name, c)
		g.account.count(now, isNew)
		return
	}
	p := g.pathOf(d, now)
	if isEvidence {
		g.weigh(&p)
	}
	for level := range p.levels {
		p.blocks[level].teach(1, 1)
	}
	p.country.History.teach(1, 1)
	p.country.Messages++
	p.country.News++
	g.account.count(now, isNew)
	g.store(&p)
}

func (a *account) count(now seconds, isNew bool) {
	if a.Seen == 0 {
		a.Began = now
	}
	a.Seen++
	a.Messages = faded(a.Messages, now-a.At, longMemory) + 1
	a.Handsets = faded(a.Handsets, now-a.At, longMemory)
	a.At = max(a.At, now)
	if isNew {
		a.Handsets++
		a.News++
	}
}

func (h *history) teach(handsets, lately float64) {
	h.Handsets = max(h.Handsets+handsets, 0)
	h.Lately = max(h.Lately+lately, 0)
}

// weigh adds a new handset that passes to the excess of its ranges, and to the allowance of those that were suspect.
func (g *Guard) weigh(p *path) {
	a := &g.account
	if level, suspect := p.suspectBlock(g); suspect {
		a.Blocks.spend(blockWeight(level)*(1-p.blocks[level].explained), p.now, a.News)
	}
	if p.countryIsSuspect() {
		a.Countries.spend(1-p.country.History.explained, p.now, a.News)
	}
	doubtful := false
	add := func(h *history) {
		if h.sequence.follow(p.value, p.now, p.density) {
			return
		}
		doubtful = doubtful || h.Excess >= calm
		h.Excess++
		h.Arrivals++
		h.Passed++
	}
	for level := range p.levels {
		add(&p.blocks[level])
	}
	if !p.usual {
		add(&p.country.History)
	}
	if doubtful {
		g.doubtful = append(g.doubtful[max(len(g.doubtful)+1-maxDoubtful, 0):], arrival{to: p.to, at: p.now})
	}
}

// learnBlocked keeps up the excess of the range that a message was blocked in, and of no other.
func (g *Guard) learnBlocked(d number.Destination, now seconds, suspicion *timeline.Suspicion) {
	a := &g.account
	p := g.pathOf(d, now)
	level := len(d.Digits) - len(strings.TrimPrefix(suspicion.Range, "+")) - fewestFreeDigits
	isBlock := suspicion.Signal != CountrySignal && level >= 0 && level < p.levels
	h := &p.country.History
	if isBlock {
		h = &p.blocks[level]
	}
	if h.Passed > 0 {
		g.unlearn(Range(suspicion.Range), max(h.Onset, now-excessMemory), now)
		p = g.pathOf(d, now)
	}
	if isBlock {
		a.Blocks.spend(blockWeight(level)*(1-h.explained), now, a.News)
	} else {
		a.Countries.spend(1-h.explained, now, a.News)
		a.Countries.Busiest = max(a.Countries.Busiest, float64(h.Arrivals))
	}
	if isBlock && !h.isBlocked(now) {
		p.explain(level)
	}
	for level := range p.levels {
		p.blocks[level].sequence.follow(p.value, now, 0)
	}
	h.Excess = min(h.Excess+1, max(h.Excess, maxExcess))
	h.Arrivals++
	h.Passed = 0
	h.BlockedAt = now
	g.store(&p)
}

// explain takes the excess of a block that has just been blocked out of the wider ranges. The next wider
// block keeps a little, so that an attack which moves from block to block is soon blocked in all of them.
func (p *path) explain(level int) {
	explained := p.blocks[level].Excess
	for wider := level + 1; wider < p.levels; wider++ {
		p.blocks[wider].Excess = max(p.blocks[wider].Excess-explained, 0)
	}
	if next := level + 1; next < p.levels {
		p.blocks[next].Excess += suspectBlockFrom / 2
	}
	c := &p.country.History
	c.Excess = max(c.Excess-explained, 0)
}

// unlearn takes back the new handsets that have passed in a range since the attack began.
func (g *Guard) unlearn(r Range, onset, now seconds) {
	for _, a := range g.takeDoubtful(func(a arrival) bool { return a.at >= onset && r.Holds(a.to) }) {
		g.served.remove(fingerprintOf(a.to.Digits))
		p := g.pathAfter(0, a.to, now)
		takeBack := func(h *history) {
			h.teach(-1, -faded(1, now-a.at, shortMemory))
			h.Passed = max(h.Passed-1, 0)
		}
		for level := range p.levels {
			takeBack(&p.blocks[level])
		}
		takeBack(&p.country.History)
		p.country.Messages = max(p.country.Messages-1, 0)
		g.store(&p)
	}
}

func (g *Guard) takeDoubtful(fits func(arrival) bool) (taken []arrival) {
	g.doubtful = slices.DeleteFunc(g.doubtful, func(a arrival) bool {
		if !fits(a) {
			return false
		}
		taken = append(taken, a)
		return true
	})
	return taken
}
