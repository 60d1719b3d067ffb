package traffic

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// MaxPoints bounds the length of a line.
const MaxPoints = 360

// Query selects counts. By is "carrier", "account", "country", or "" for the total alone.
type Query struct {
	By                        string
	Carrier, Account, Country string
	Last                      time.Duration // up to [Span]
	Step                      time.Duration // whole minutes
	Limit                     int           // of lines
}

// Chart is the answer to a [Query].
type Chart struct {
	StepSeconds int       `json:"step_seconds"`
	Since       time.Time `json:"since,omitzero" doc:"Nothing is known of the time before this: the first message since the start, or the oldest minute kept."`
	All         Line      `json:"all" doc:"Everything that the filters admit."`
	Lines       []Line    `json:"series" nullable:"false" doc:"The busiest first."`
	Omitted     int       `json:"omitted,omitempty" doc:"How many more series there are past the limit."`
}

// Line is the counts of one carrier, account or country.
type Line struct {
	Name   string  `json:"name" doc:"Empty for the total, and for numbers of no known country."`
	Total  Point   `json:"total"`
	Points []Point `json:"points" nullable:"false" doc:"Oldest first, without gaps. The last is still filling."`
}

// Point is the counts of one stretch of time.
type Point struct {
	At           time.Time `json:"at" doc:"When the stretch begins."`
	Submitted    uint64    `json:"submitted" doc:"Messages accepted. For a carrier: messages that it took or refused."`
	Delivered    uint64    `json:"delivered"`
	Failed       uint64    `json:"failed" doc:"Messages that ended otherwise, unless cancelled or refused. For a carrier: also those that left it for another."`
	DeliveryRate *float64  `json:"delivery_rate" doc:"Delivered over delivered and failed; null if there are none."`
	Sent         uint64    `json:"sent" doc:"Parts that carriers took."`
	Missing      uint64    `json:"missing" doc:"Those of these parts that still have no final receipt."`
	DelayP50     *float64  `json:"delay_p50" doc:"Seconds from response to final receipt, of the receipts that came in the stretch; null if none did."`
	DelayP95     *float64  `json:"delay_p95"`
	DelayP99     *float64  `json:"delay_p99"`
}

// A sum is a point that is still being added up.
type sum struct {
	Point
	delays Histogram
}

func (s *sum) add(c *cell, ofCarrier bool) {
	if ofCarrier {
		s.Submitted, s.Failed = s.Submitted+uint64(c.offered), s.Failed+uint64(c.rerouted)
	} else {
		s.Submitted += uint64(c.accepted)
	}
	s.Delivered, s.Failed = s.Delivered+uint64(c.delivered), s.Failed+uint64(c.failed)
	s.Sent, s.Missing = s.Sent+uint64(c.sent), s.Missing+uint64(c.sent-c.receipted)
	for i, n := range &c.delays {
		s.delays[i] += uint64(n)
	}
}

func (s *sum) point(at timeline.Time) Point {
	p := s.Point
	if ended := p.Delivered + p.Failed; ended > 0 {
		p.DeliveryRate = new(float64(p.Delivered) / float64(ended))
	}
	p.At, p.DelayP50, p.DelayP95, p.DelayP99 = at.UTC(), s.delays.quantile(0.5), s.delays.quantile(0.95), s.delays.quantile(0.99)
	return p
}

// An entry is a copy of a cell, for reading without the lock.
type entry struct {
	at timeline.Time
	cell
}

// Chart returns the counts up to now.
func (s *Series) Chart(q Query, now time.Time) Chart {
	step, points := timeline.Time(q.Step.Milliseconds()), int((q.Last+q.Step-1)/q.Step)
	end := timeline.At(now)/step*step + step
	start := end - timeline.Time(points)*step
	var all []*entry
	named, weight := make(map[string][]*entry), make(map[string]uint64)
	since := s.scan(start, end, func(at timeline.Time, k key, c *cell) {
		if (q.Carrier != "" && k.carrier != q.Carrier) || (q.Account != "" && k.account != q.Account) || (q.Country != "" && k.country != q.Country) {
			return
		}
		e := &entry{at, *c}
		all = append(all, e)
		if name, ok := k.name(q.By); ok {
			named[name], weight[name] = append(named[name], e), weight[name]+uint64(c.accepted)+uint64(c.offered)
		}
	})
	draw := func(name string, entries []*entry, ofCarrier bool) Line {
		sums, total := make([]sum, points), sum{}
		for _, e := range entries {
			sums[(e.at-start)/step].add(&e.cell, ofCarrier)
			total.add(&e.cell, ofCarrier)
		}
		line := Line{Name: name, Total: total.point(start)}
		for i := range sums {
			line.Points = append(line.Points, sums[i].point(start+timeline.Time(i)*step))
		}
		return line
	}
	chart := Chart{StepSeconds: int(q.Step.Seconds()), Since: since.UTC(), All: draw("", all, q.Carrier != ""), Lines: []Line{}, Omitted: max(len(named)-q.Limit, 0)}
	names := slices.SortedFunc(maps.Keys(named), func(a, b string) int { return cmp.Or(cmp.Compare(weight[b], weight[a]), cmp.Compare(a, b)) })
	for _, name := range names[:len(names)-chart.Omitted] {
		chart.Lines = append(chart.Lines, draw(name, named[name], q.Carrier != "" || q.By == "carrier"))
	}
	return chart
}

func (k key) name(by string) (string, bool) {
	switch by {
	case "carrier":
		return k.carrier, k.carrier != ""
	case "account":
		return k.account, true
	case "country":
		return k.country, true
	default:
		return "", false
	}
}

// scan visits the cells of a stretch, and returns since when there are any. It
// holds the lock for a minute's cells at a time, because the engine waits for it.
func (s *Series) scan(start, end timeline.Time, visit func(timeline.Time, key, *cell)) timeline.Time {
	s.mu.Lock()
	minutes, since := slices.Clone(s.minutes), max(s.began, s.shed)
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
