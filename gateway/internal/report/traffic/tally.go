package traffic

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// Tally is what one series counted for a query, in a form that can be added to another's.
type Tally struct {
	Since timeline.Time
	Rows  []*Row
}

// Row is the counts of one line at one of its points.
type Row struct {
	Name  string
	Point int

	Accepted, Offered, Delivered, Failed, Rerouted, Sent, Missing uint64
	Delays                                                        Histogram
}

func (r *Row) add(c *cell) {
	r.Accepted, r.Offered, r.Rerouted = r.Accepted+uint64(c.accepted), r.Offered+uint64(c.offered), r.Rerouted+uint64(c.rerouted)
	r.Delivered, r.Failed = r.Delivered+uint64(c.delivered), r.Failed+uint64(c.failed)
	r.Sent, r.Missing = r.Sent+uint64(c.sent), r.Missing+uint64(c.sent-c.receipted)
	for i, n := range &c.delays {
		r.Delays[i] += uint64(n)
	}
}

func (q Query) axis(now time.Time) (start, step timeline.Time, points int) {
	step = timeline.Time(q.Step.Milliseconds())
	points = int((q.Last + q.Step - 1) / q.Step)
	return (timeline.At(now)/step + 1 - timeline.Time(points)) * step, step, points
}

// Tally returns the counts up to now.
func (s *Series) Tally(q Query, now time.Time) (t Tally) {
	type place struct {
		name  string
		point int
	}
	rows := make(map[place]*Row)
	start, step, points := q.axis(now)
	t.Since = s.scan(start, start+timeline.Time(points)*step, func(at timeline.Time, k key, c *cell) {
		if (q.Carrier != "" && k.carrier != q.Carrier) || (q.Account != "" && k.account != q.Account) || (q.Country != "" && k.country != q.Country) {
			return
		}
		p := place{k.name(q.By), int((at - start) / step)}
		if rows[p] == nil {
			rows[p] = &Row{Name: p.name, Point: p.point}
			t.Rows = append(t.Rows, rows[p])
		}
		rows[p].add(c)
	})
	return t
}

func (k key) name(by string) string {
	switch by {
	case "carrier":
		return k.carrier
	case "account":
		return k.account
	case "country":
		return k.country
	default:
		return ""
	}
}

// scan visits the cells of a stretch, and returns since when there are any. It
// holds the lock for a minute's cells at a time, because the engine waits for it.
func (s *Series) scan(start, end timeline.Time, visit func(timeline.Time, key, *cell)) timeline.Time {
	s.mu.Lock()
	minutes := slices.Clone(s.minutes)
	since := max(s.began, s.droppedUntil)
	s.mu.Unlock()
	for _, m := range minutes {
		if m.start >= start && m.start < end {
			s.mu.Lock()
			for k, c := range m.cells {
				visit(m.start, k, c)
			}
			s.mu.Unlock()
		}
	}
	return since
}
