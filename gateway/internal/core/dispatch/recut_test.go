package dispatch_test

import (
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/db/dbtest"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// A convertingLink takes segments as they are cut until it has seen from of them. It then wants the message in four parts.
type convertingLink struct {
	fakeLink
	from int
}

func (l *convertingLink) Plan(m *timeline.Message, _ *settings.Carrier, mayRecut bool) (timeline.Plan, error) {
	switch {
	case !mayRecut || m.Units < l.from:
		return timeline.Plan{Parts: len(m.Segments), Reference: m.Reference}, nil
	case m.JoinBy != 0:
		return timeline.Plan{}, link.ErrNotWhole
	default:
		return timeline.Plan{Parts: 4, Recut: true}, nil
	}
}

func TestSegmentsWaitToBeCutAnewOnlyWhereEveryNodeCanReadThat(t *testing.T) {
	for name, c := range map[string]struct {
		format, from, segments int
		sent                   []int // after each segment, and after the wait for more
	}{
		"from the first":      {format: 2, from: 1, segments: 3, sent: []int{0, 0, 4, 4}},
		"from the second":     {format: 2, from: 2, segments: 3, sent: []int{1, 1, 5, 5}},
		"one never comes":     {format: 2, from: 1, segments: 2, sent: []int{0, 0, 4}},
		"in the first format": {format: 1, from: 1, segments: 3, sent: []int{1, 2, 3, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBenchOn(t, dbtest.NewInFormat(t, c.format), settingstest.Tables{Rest: settingstest.Carrier("c", "") + "[[route]]\ncarriers = [\"c\"]"})
			l := &convertingLink{from: c.from}
			b.Do(func(tx *db.Tx) { b.Carriers.Attach(tx, "c", 0, l) })
			var id timeline.ID
			var sent []int
			for i := range c.segments {
				e := b.Accepted(handset, func(m *timeline.Envelope) {
					m.Total, m.Seq, m.Route = 3, byte(i+1), b.Routes.Load().Match(m.Account, "", handset).Key
				})
				e.Due = timeline.At(b.Now.Add(time.Minute))
				if i == 0 {
					id = b.Add(e)
				} else {
					e.Kind = timeline.KindSegment
					b.Record(id, e)
				}
				b.Pass(time.Second)
				sent = append(sent, len(l.all))
			}
			b.Pass(2 * time.Minute)
			b.Sync()
			rig.Equal(t, "the parts that had left", append(sent, len(l.all)), c.sent)
		})
	}
}
