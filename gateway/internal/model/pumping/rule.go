package pumping

import (
	"cmp"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// MaxRules is the most ranges that operators may allow or block for one account.
const MaxRules = 1000

// Action is what an operator has decided about a range.
type Action string

// The actions.
const (
	Allow Action = "allow" // the guard leaves it alone
	Block Action = "block" // nothing is sent to it
)

// RangeRule is an operator's decision about one range, for one account. It is stored, and shown in the API.
type RangeRule struct {
	Account string    `json:"account"`
	Range   Range     `json:"range" doc:"A country, such as AZ, or a + and the digits that its numbers begin with."`
	Action  Action    `json:"action" enum:"allow,block"`
	By      string    `json:"by" doc:"The operator."`
	At      time.Time `json:"at"`
}

// Rules are the documents that hold them.
const Rules shared.Collection[RangeRule] = "ranges"

// RuleName names the document of a rule.
func RuleName(account string, r Range) string { return account + "/" + string(r) }

// AllRules returns the rules in order of account and range.
func AllRules(d *shared.Documents) (rules []RangeRule, err error) {
	for name := range Rules.Names(d) {
		rule, failure := Rules.Get(d, name)
		if failure != nil {
			err = failure
			continue
		}
		rules = append(rules, *rule)
	}
	slices.SortFunc(rules, func(a, b RangeRule) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Range, b.Range))
	})
	return rules, err
}
