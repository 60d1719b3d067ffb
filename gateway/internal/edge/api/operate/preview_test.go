package operate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
)

func TestBreakdownShowsAFewLoginCodesAmongACampaignInAnyJournal(t *testing.T) {
	var all SelectionPreview
	for range 2 {
		counts := newTally(true)
		for i := range 500 {
			m := &timeline.Message{ID: timeline.ID(i + 1), State: timeline.Queued}
			m.Content, m.ClientReference = content.Encode("Sale! Everything must go before the end of this week"), fmt.Sprint("order ", i)
			if i%50 == 0 {
				m.Content = content.Encode(fmt.Sprint("Your code is ", 1000+i))
			}
			counts.add(m)
		}
		one := &SelectionPreview{Breakdown: counts.shares()}
		one.shorten(maxPeerShares)
		all.merge(one)
	}
	all.shorten(2)
	var got []string
	for _, s := range all.Breakdown {
		got = append(got, fmt.Sprintf("%s %q %d", s.By, s.Value, s.Messages))
	}
	want := `account "" 1000, sender "" 1000, reference "order 0" 2, reference "order 1" 2, ` +
		`text "Sale! Everything must go before the end …" 980, text "Your code is #" 20, state "queued" 1000`
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}
