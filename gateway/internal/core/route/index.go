package route

import (
	"slices"

	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// An index finds the first route whose three conditions all hold. For each condition it has the
// positions of the routes that a value satisfies, in order, and it takes the lowest that all three share.
type index struct {
	recipients, accounts, senders condition
	routes                        int32
}

// A condition leads from a value to the routes that take it. A route that takes any value is under the prefix "".
type condition struct {
	exact, prefixes map[string][]int32
	lengths         []int // of the prefixes
}

func newIndex(routes []settings.Route) index {
	x := index{routes: int32(len(routes))}
	for position := range x.routes {
		r := &routes[position]
		for _, p := range r.Prefixes {
			x.recipients.add(p.Digits, true, position)
		}
		for _, name := range r.Accounts {
			x.accounts.add(name, false, position)
		}
		for _, p := range r.Senders {
			x.senders.add(p.Key, p.Prefix, position)
		}
		x.recipients.addIfEmpty(len(r.Prefixes), position)
		x.accounts.addIfEmpty(len(r.Accounts), position)
		x.senders.addIfEmpty(len(r.Senders), position)
	}
	return x
}

func (c *condition) add(value string, isPrefix bool, position int32) {
	if c.exact == nil {
		c.exact = make(map[string][]int32)
		c.prefixes = make(map[string][]int32)
	}
	if !isPrefix {
		c.exact[value] = append(c.exact[value], position)
		return
	}
	c.prefixes[value] = append(c.prefixes[value], position)
	if !slices.Contains(c.lengths, len(value)) {
		c.lengths = append(c.lengths, len(value))
	}
}

func (c *condition) addIfEmpty(values int, position int32) {
	if values == 0 {
		c.add("", true, position)
	}
}

// lists adds to into the lists of the routes that take a value.
func (c *condition) lists(into [][]int32, value string) [][]int32 {
	if list := c.exact[value]; list != nil {
		into = append(into, list)
	}
	for _, length := range c.lengths {
		if length > len(value) {
			continue
		}
		if list := c.prefixes[value[:length]]; list != nil {
			into = append(into, list)
		}
	}
	return into
}

// first returns the position of the first route for a message, or the number of routes if there is none.
func (x *index) first(account, from, to string) int32 {
	var room [3][4][]int32
	conditions := [...][][]int32{x.recipients.lists(room[0][:0], to), x.accounts.lists(room[1][:0], account), x.senders.lists(room[2][:0], from)}
	for candidate := int32(0); ; {
		before := candidate
		for _, lists := range conditions {
			candidate = x.next(lists, candidate)
		}
		if candidate == before {
			return candidate
		}
	}
}

// next returns the lowest position in the lists that is not below from.
func (x *index) next(lists [][]int32, from int32) int32 {
	lowest := x.routes
	for _, list := range lists {
		if i, _ := slices.BinarySearch(list, from); i < len(list) {
			lowest = min(lowest, list[i])
		}
	}
	return lowest
}
