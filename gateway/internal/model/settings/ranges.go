package settings

import (
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// Ranges are what operators have allowed or blocked for an account at run time. The zero value has none.
type Ranges struct {
	places number.Places
	rules  map[pumping.Range]pumping.RangeRule
}

// Decide returns the rule of the narrowest range that holds a destination. Without one, its action is empty.
func (rs *Ranges) Decide(d number.Destination) pumping.RangeRule {
	if rs.rules == nil {
		return pumping.RangeRule{}
	}
	return rs.Of(pumping.Range(rs.places.Find(d)))
}

// Of returns the rule of one very range.
func (rs *Ranges) Of(r pumping.Range) pumping.RangeRule { return rs.rules[r] }

func (rs *Ranges) add(rule pumping.RangeRule) {
	if rs.rules == nil {
		rs.rules = make(map[pumping.Range]pumping.RangeRule)
	}
	rs.rules[rule.Range] = rule
	if digits, ok := rule.Range.Prefix(); ok {
		rs.places.AddPrefix(digits)
	} else {
		rs.places.AddCountry(string(rule.Range))
	}
}

// AddRanges gives each account its ranges, before the snapshot is in force. It leaves out a rule that cannot be read.
func (s *Snapshot) AddRanges(d *shared.Documents) error {
	rules, err := pumping.AllRules(d)
	for _, rule := range rules {
		if a := s.Account(rule.Account); a != nil {
			a.Ranges.add(rule)
		}
	}
	return err
}
