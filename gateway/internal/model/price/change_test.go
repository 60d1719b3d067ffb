package price_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

func TestUpdateLeavesNoGapBeforeLaterPrices(t *testing.T) {
	for name, c := range map[string]struct {
		old, sheet, before, want string
		partial                  bool
		from                     int64
	}{
		"a whole list":              {old: "DE=1 GB=1", sheet: "FR=3 GB=2", want: "FR=3 GB=2"},
		"a list of changes":         {old: "DE=1 GB=1 IT=1", sheet: "GB=2 IT=-", partial: true, want: "DE=1 GB=2"},
		"one price begins later":    {old: "DE=1 GB=1", sheet: "FR=3 GB=2@200", before: "GB=9", want: "FR=3 GB=1 GB=2@200"},
		"all of them do":            {old: "DE=1 GB=1", sheet: "GB=2@200", want: "DE=1 DE=-@200 GB=1 GB=2@200"},
		"the sheet's own old price": {sheet: "GB=2@200", before: "GB=9", want: "GB=9 GB=2@200"},
		"it is put off":             {old: "GB=1 GB=5@400", sheet: "GB=2 GB=3@200", from: 300, want: "GB=1 GB=3@300"},
		"the past is dropped":       {sheet: "GB=1 GB=2@50 IT=1 IT=-@50", want: "GB=2@50"},
	} {
		u := price.Update{Entries: listOf(c.sheet).Entries(), Before: listOf(c.before).Entries(), Partial: c.partial, From: c.from}
		if got := u.Apply(listOf(c.old).Entries(), time.Unix(100, 0)); !slices.Equal(got, listOf(c.want).Entries()) {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestChangesAreThoseFromNowOn(t *testing.T) {
	var got []string
	for c := range price.Changes(listOf("DE=1 FR=2 GB=1 IT=1").Entries(), listOf("ES=4 FR=9 FR=2@50 GB=1 GB=3@200 IT=2").Entries(), time.Unix(100, 0)) {
		got = append(got, strings.ReplaceAll(fmt.Sprint(c.Destination, " ", c.Old, " ", c.New, " ", c.From), "0.00000", ""))
	}
	if want := []string{"DE 1 <nil> 0", "ES <nil> 4 0", "GB 1 3 200", "IT 1 2 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSpanOfACountryCoversItsPrefixes(t *testing.T) {
	spanOf := listOf("GB=4 +4477=2 +4478=6 +447797=9 +33=3 262-01=1 262-02=5").Spans(time.Now())
	for country, want := range map[string]price.Span{"GB": {Low: 2, High: 6}, "FR": {Low: 3, High: 3}, "DE": {Low: 5, High: 5}, "IT": {}} {
		if got, found := spanOf(country); got != want || found != (want != price.Span{}) {
			t.Errorf("%s: got %v, want %v", country, got, want)
		}
	}
}
