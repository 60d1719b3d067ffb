package admit

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

func TestMessagePastMaxPartsIsRefused(t *testing.T) {
	for _, c := range []struct {
		limit, parts int
		replaces     *timeline.Envelope
		refused      bool
	}{
		{limit: 0, parts: 255},
		{limit: 2, parts: 2},
		{limit: 2, parts: 3, refused: true},
		{limit: 2, parts: 3, replaces: &timeline.Envelope{Units: 1}, refused: true},
		{limit: 2, parts: 3, replaces: &timeline.Envelope{Units: 3}},
	} {
		r := &Request{Account: &settings.Account{MaxParts: c.limit}, Replaces: c.replaces, Messages: []Message{{Envelope: &timeline.Envelope{Units: c.parts}}}}
		whole := maxParts{}.Check(nil, r)
		got := r.Messages[0].Refusal
		if whole != nil || (got != nil) != c.refused || (c.refused && got.Code != refusal.TooManyParts) {
			t.Errorf("%+v: got %v and %v", c, whole, got)
		}
	}
}
