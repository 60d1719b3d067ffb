package config

import (
	"fmt"
	"iter"
	"math/bits"
)

// A route matches each combination of its prefixes, accounts and senders. The search for routes that can never
// match takes at most this many steps, and this many more for each of those in the file, so that its time is linear.
// A route that would take more gets no warning and causes none.
const (
	baseSteps     = 1 << 18
	stepsPerValue = 4
)

// A combination is one thing that a route matches. Its zero value, with [anySender], is everything.
type combination struct {
	prefix, account string
	sender          Pattern
}

var anySender = Pattern{Prefix: true}

// coverage is what the routes so far take.
type coverage struct {
	first map[combination]int // the index of the first route that has each
	// Bit n is set if a prefix, or the beginning of a sender, has n characters. No other length is looked up.
	prefixLengths, senderLengths uint64
	steps                        int // that are left
}

// warnOfUnreachableRoutes finds the routes whose every message is taken by earlier ones.
func (l *loader) warnOfUnreachableRoutes(c *Config) {
	taken := coverage{first: make(map[combination]int, len(c.Routes)), steps: baseSteps}
	found := 0
	for i := range c.Routes {
		r := &c.Routes[i]
		taken.steps += stepsPerValue * (1 + len(r.Prefixes) + len(r.Accounts) + len(r.Senders))
		earlier, covered := taken.covers(r)
		if !covered {
			taken.add(r, i)
			continue
		}
		found++
		if found <= maxFaults {
			by := label{list: "route", index: earlier, name: c.Routes[earlier].Name}
			c.Warnings = append(c.Warnings, l.describe(l.top().item("route", i, r.Name), fmt.Sprintf(
				"it can never match, because earlier routes such as %v take all its messages; move it above them, or remove it", by)))
		}
	}
	if found > maxFaults {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s: %d more routes can never match", l.file, found-maxFaults))
	}
}

func orAnySender(senders Patterns) Patterns {
	if len(senders) == 0 {
		return Patterns{anySender}
	}
	return senders
}

func (c *coverage) add(r *Route, index int) {
	prefixes := orZero(r.Prefixes)
	accounts := orZero(r.Accounts)
	senders := orAnySender(r.Senders)
	if len(prefixes)*len(accounts) > c.steps/len(senders) {
		return
	}
	for _, prefix := range prefixes {
		c.prefixLengths |= 1 << len(prefix.Digits)
		for _, account := range accounts {
			for _, sender := range senders {
				c.steps--
				if sender.Prefix {
					c.senderLengths |= 1 << len(sender.Key)
				}
				this := combination{prefix: prefix.Digits, account: account, sender: sender}
				if _, ok := c.first[this]; !ok {
					c.first[this] = index
				}
			}
		}
	}
}

// covers reports whether all of a route's messages are taken, and gives one route that takes some.
func (c *coverage) covers(r *Route) (by int, covered bool) {
	for _, prefix := range orZero(r.Prefixes) {
		if len(r.Accounts)+len(r.Senders) > 1 { // a route for everyone spares the look at each combination
			if by, covered = c.find(combination{prefix: prefix.Digits, sender: anySender}); covered {
				continue
			}
		}
		for _, account := range orZero(r.Accounts) {
			for _, sender := range orAnySender(r.Senders) {
				if c.steps == 0 {
					return 0, false
				}
				c.steps--
				if by, covered = c.find(combination{prefix: prefix.Digits, account: account, sender: sender}); !covered {
					return 0, false
				}
			}
		}
	}
	return by, true
}

// find returns a route that has the combination, or a wider one.
func (c *coverage) find(want combination) (index int, ok bool) {
	for prefix := range beginnings(want.prefix, c.prefixLengths) {
		index, ok = c.findSender(combination{prefix: prefix, sender: want.sender})
		if !ok && want.account != "" {
			index, ok = c.findSender(combination{prefix: prefix, account: want.account, sender: want.sender})
		}
		if ok {
			return index, true
		}
	}
	return 0, false
}

func (c *coverage) findSender(want combination) (index int, ok bool) {
	if !want.sender.Prefix {
		if index, ok = c.first[want]; ok {
			return index, true
		}
	}
	for key := range beginnings(want.sender.Key, c.senderLengths) {
		want.sender = Pattern{Key: key, Prefix: true}
		if index, ok = c.first[want]; ok {
			return index, true
		}
	}
	return 0, false
}

// beginnings yields those of a text whose lengths are bits of a set.
func beginnings(text string, lengths uint64) iter.Seq[string] {
	return func(yield func(string) bool) {
		for n := range min(len(text)+1, bits.Len64(lengths)) {
			if lengths>>n&1 != 0 && !yield(text[:n]) {
				return
			}
		}
	}
}
