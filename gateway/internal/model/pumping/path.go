package pumping

import (
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/number/plan"
)

const (
	// Blocks have from 10³ to 10⁶ numbers. Each level has one more free digit than the one before.
	fewestFreeDigits = 3
	levels           = 4
	// unseenHandsets is the fewest that a widest block is taken to have.
	unseenHandsets = 2
	// minPrefix is the fewest digits that the numbers of a block have in common.
	minPrefix = 4

	// The excess from which a range is suspect. That of a country is low, since a drip may be spread over dozens.
	suspectBlockFrom   = 8
	suspectCountryFrom = 3
	// A wider block is taken in place of a suspect one if it has so many times the excess.
	widenAt = 4

	// A country is usual with the first share of the account's messages or, once they are that many, with the second.
	mainShare            = 0.2
	usualShare, usualMin = 0.01, 50

	// fleetFrom is how many handsets in a block of a thousand make a fleet, which may grow by fleetGrowth at once.
	fleetFrom, fleetGrowth = 50, 0.5
)

// blockWeight is what a block's excess counts for in the allowance. The wider it is, the likelier that it is a young market's operator.
func blockWeight(level int) float64 { return [levels]float64{2, 2, 1.4, 1}[level] }

// country is what is known of one country, or of a worldwide calling code.
type country struct {
	History    history
	News       uint32
	Messages   float64
	MessagesAt seconds
}

// A path is a copy of the histories of the ranges that hold one number, brought up to one moment.
type path struct {
	to    number.Destination
	value uint64
	now   seconds
	span  float64 // the seconds that the long memory covers

	name    string // of its country; empty if the number is not international
	country country
	usual   bool // the country is, and so is never blocked

	levels  int // that a number of its length has
	blocks  [levels]history
	density float64 // the highest share of a block's numbers that were handsets a day ago
}

func valueOf(digits string) (value uint64) {
	for i := range len(digits) {
		value = value*10 + uint64(digits[i]-'0')
	}
	return value
}

func countryName(d number.Destination) string {
	if p, _ := plan.Of(d.Digits); d.Country == "" && p != nil && p.Country == "" {
		return p.Code
	}
	return d.Country
}

func (p *path) block(level int) block {
	return blockOf(p.value/blockSize(level), len(p.to.Digits), level)
}

func (g *Guard) historyOf(b block) history {
	if h := g.blocks.find(b); h != nil {
		return *h
	}
	if g.base != nil {
		return g.base.historyOf(b)
	}
	return history{}
}

func (g *Guard) countryOf(name string, now seconds) country {
	c, ok := g.countries[name]
	if !ok && g.base != nil {
		c = g.base.countries[name]
	}
	c.Messages = faded(c.Messages, now-c.MessagesAt, longMemory)
	c.MessagesAt = max(c.MessagesAt, now)
	return c
}

// pathOf returns the path of a new handset that has just come.
func (g *Guard) pathOf(d number.Destination, now seconds) path { return g.pathAfter(1, d, now) }

// pathAfter returns a path as it is once so many more new handsets have come.
func (g *Guard) pathAfter(arriving uint32, d number.Destination, now seconds) path {
	a := &g.account
	p := path{to: d, value: valueOf(d.Digits), now: now, name: countryName(d), levels: min(len(d.Digits)-minPrefix-fewestFreeDigits+1, levels)}
	for level := range p.levels { // first, so that the waits for memory overlap
		p.blocks[level] = g.historyOf(p.block(level))
	}
	p.span = max(float64(longMemory)-faded(float64(longMemory), now-a.Began, longMemory), 1)
	p.country = g.countryOf(p.name, now)

	c := &p.country.History
	accountHandsets := faded(a.Handsets, now-a.At, longMemory)
	c.advance(now, p.span, byShare(a.News+arriving-c.AccountNews, c.settled()+1, c.AccountHandsets))
	c.restartIfCalm(now, 0, accountHandsets)
	messages := p.country.Messages - float64(c.Passed)
	share := messages / max(faded(a.Messages, now-a.At, longMemory), 1)
	p.usual = p.name == "" || share >= mainShare || (share >= usualShare && messages >= usualMin)

	// A block with few handsets of its own is expected to be like the rest of the next wider one.
	atLeast := float64(unseenHandsets)
	for level := p.levels - 1; level >= 0; level-- {
		h := &p.blocks[level]
		handsets := max(h.settled(), atLeast)
		shared := byShare(a.News+arriving-h.AccountNews, handsets, h.AccountHandsets)
		if p.usual { // a campaign may go to this country alone
			shared = byShare(p.country.News+arriving-h.CountryNews, handsets, h.CountryHandsets)
		}
		h.advance(now, p.span, shared)
		h.restartIfCalm(now, c.Handsets, accountHandsets)
		p.density = max(p.density, (h.Handsets-h.Lately)/float64(blockSize(level)))
		atLeast = handsets / 10
	}
	return p
}

// store puts a path's histories back.
func (g *Guard) store(p *path) {
	for level := range p.levels {
		h := &p.blocks[level]
		h.CountryNews, h.AccountNews = p.country.News, g.account.News
		g.blocks.put(p.block(level), h)
	}
	p.country.History.AccountNews = g.account.News
	g.storeCountry(p.name, p.country)
}

func (g *Guard) storeCountry(name string, c country) {
	if g.countries == nil {
		g.countries = make(map[string]country)
	}
	g.countries[name] = c
}

func (p *path) countryIsSuspect() bool {
	return !p.usual && p.country.History.Excess >= suspectCountryFrom
}

// suspectBlock returns the level of the block that best accounts for the excess around the number, if any is suspect.
func (p *path) suspectBlock(g *Guard) (level int, suspect bool) {
	most := 0.0
	for level := range p.levels {
		most = max(most, p.blocks[level].Excess)
	}
	if most < suspectBlockFrom {
		return 0, false
	}
	from := suspectBlockFrom + fleetGrowth*g.fleetBeside(p)
	for level := p.levels - 1; level >= 0; level-- {
		if h := &p.blocks[level]; h.Excess >= from && h.isBlocked(p.now) {
			return level, true
		}
	}
	for wider := range p.levels {
		if excess := p.blocks[wider].Excess; excess >= from && (!suspect || excess >= widenAt*p.blocks[level].Excess) {
			level, suspect = wider, true
		}
	}
	return level, suspect
}

// isBlocked reports whether the range has had a message blocked since its excess began.
func (h *history) isBlocked(now seconds) bool {
	return h.BlockedAt >= h.Onset && now-h.BlockedAt < excessMemory
}

// fleetBeside returns the size of a fleet of adjacent numbers in the path's block of a thousand or next to it, or zero.
func (g *Guard) fleetBeside(p *path) (handsets float64) {
	own := p.value / blockSize(0)
	for _, prefix := range [...]uint64{own - 1, own, own + 1} {
		if h := g.historyOf(blockOf(prefix, len(p.to.Digits), 0)); h.settled() >= fleetFrom {
			handsets += h.settled()
		}
	}
	return handsets
}
