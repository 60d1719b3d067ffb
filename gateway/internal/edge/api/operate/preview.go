package operate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/index"
)

const (
	sampleSize = 5
	// A breakdown has the most frequent values of each field. A journal gives another node more, so that their sums hold.
	maxShares     = 6
	maxPeerShares = 200
	// maxValues bounds the different values that are counted. Further ones are left out of the breakdown.
	maxValues = 50_000
	// openingLength is how many characters of a text tell its kind.
	openingLength = 40
)

// The fields of a breakdown, in its order.
var breakdownFields = [...]string{"account", "sender", "reference", "text", "state"}

// SelectionPreview shows what an action on many messages would take.
type SelectionPreview struct {
	Breakdown []Share         `json:"breakdown" nullable:"false" doc:"The most frequent values of each field."`
	Sample    []index.Message `json:"sample" nullable:"false" doc:"A few of the messages, from the first to the last."`
}

// Share is how many of the messages have one value in a field.
type Share struct {
	By       string `json:"by" enum:"account,sender,reference,text,state"`
	Value    string `json:"value" doc:"Of a text, its beginning, with # for each number in it."`
	Messages int    `json:"messages"`
	Example  string `json:"example" doc:"The id of one of them."`
}

type shareKey struct{ by, value string }

// A tally counts messages by their fields.
type tally struct {
	showsText bool
	counts    map[shareKey]*Share
}

func newTally(showsText bool) *tally {
	return &tally{showsText: showsText, counts: make(map[shareKey]*Share)}
}

func (t *tally) add(m *timeline.Message) {
	text, _ := m.Text(content.Decode)
	for i, value := range [...]string{m.Account, m.From.String(), m.ClientReference, kindOf(text), m.State.String()} {
		key := shareKey{by: breakdownFields[i], value: value}
		if key.by == "text" && !t.showsText {
			continue
		}
		if share := t.counts[key]; share != nil {
			share.Messages++
		} else if len(t.counts) < maxValues || key.by == "account" || key.by == "state" {
			t.counts[key] = &Share{By: key.by, Value: value, Messages: 1, Example: m.ID.String()}
		}
	}
}

func (t *tally) shares() []Share {
	all := make([]Share, 0, len(t.counts))
	for _, share := range t.counts {
		all = append(all, *share)
	}
	return all
}

// kindOf gives the texts of one template, such as login codes, the same value.
func kindOf(text string) string {
	var kind []rune
	for _, r := range text {
		switch {
		case len(kind) == openingLength:
			return string(kind) + "…"
		case !unicode.IsDigit(r):
			kind = append(kind, r)
		case len(kind) == 0 || kind[len(kind)-1] != '#':
			kind = append(kind, '#')
		}
	}
	return string(kind)
}

// shorten puts the breakdown in order, and keeps so many values of each field.
func (p *SelectionPreview) shorten(most int) {
	slices.SortFunc(p.Breakdown, func(a, b Share) int {
		byField := slices.Index(breakdownFields[:], a.By) - slices.Index(breakdownFields[:], b.By)
		return cmp.Or(byField, b.Messages-a.Messages, strings.Compare(a.Value, b.Value))
	})
	kept := make(map[string]int)
	p.Breakdown = slices.DeleteFunc(p.Breakdown, func(s Share) bool {
		kept[s.By]++
		return kept[s.By] > most
	})
	slices.SortFunc(p.Sample, func(a, b index.Message) int { return strings.Compare(a.ID, b.ID) })
	p.Sample = spread(p.Sample, sampleSize)
}

// merge adds another journal's. One of the first release has none.
func (p *SelectionPreview) merge(other *SelectionPreview) {
	if other == nil {
		return
	}
	p.Sample = append(p.Sample, other.Sample...)
	for _, share := range other.Breakdown {
		i := slices.IndexFunc(p.Breakdown, func(s Share) bool { return s.By == share.By && s.Value == share.Value })
		if i < 0 {
			p.Breakdown = append(p.Breakdown, share)
		} else {
			p.Breakdown[i].Messages += share.Messages
		}
	}
}

// spread returns up to n items at even distances, with the first and the last.
func spread[Item any](all []Item, n int) []Item {
	if len(all) <= n {
		return all
	}
	some := make([]Item, n)
	for i := range some {
		some[i] = all[i*(len(all)-1)/(n-1)]
	}
	return some
}
