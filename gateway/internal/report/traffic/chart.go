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
	Incomplete  string    `json:"incomplete,omitempty" doc:"Present if part of the cluster is left out of this answer: which part."`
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

func (s *sum) add(r *Row, ofCarrier bool) {
	if ofCarrier {
		s.Submitted, s.Failed = s.Submitted+r.Offered, s.Failed+r.Rerouted
	} else {
		s.Submitted += r.Accepted
	}
	s.Delivered, s.Failed = s.Delivered+r.Delivered, s.Failed+r.Failed
	s.Sent, s.Missing = s.Sent+r.Sent, s.Missing+r.Missing
	for i, n := range &r.Delays {
		s.delays[i] += n
	}
}

func (s *sum) point(at timeline.Time) Point {
	p := s.Point
	if ended := p.Delivered + p.Failed; ended > 0 {
		p.DeliveryRate = new(float64(p.Delivered) / float64(ended))
	}
	p.At = at.UTC()
	p.DelayP50 = s.delays.quantile(0.5)
	p.DelayP95 = s.delays.quantile(0.95)
	p.DelayP99 = s.delays.quantile(0.99)
	return p
}

// Chart returns the counts up to now.
func (s *Series) Chart(q Query, now time.Time) Chart { return Draw(q, now, s.Tally(q, now)) }

// Draw makes one chart of tallies that were taken for this query and moment.
func Draw(q Query, now time.Time, tallies ...Tally) Chart {
	start, step, points := q.axis(now)
	var all []*Row
	var since timeline.Time
	named := make(map[string][]*Row)
	weight := make(map[string]uint64)
	for _, t := range tallies {
		if t.Since != 0 && (since == 0 || t.Since < since) {
			since = t.Since
		}
		for _, r := range t.Rows {
			all = append(all, r)
			if q.By != "" && (q.By != "carrier" || r.Name != "") {
				named[r.Name] = append(named[r.Name], r)
				weight[r.Name] = weight[r.Name] + r.Accepted + r.Offered
			}
		}
	}
	draw := func(name string, rows []*Row, ofCarrier bool) Line {
		sums := make([]sum, points)
		total := sum{}
		for _, r := range rows {
			sums[r.Point].add(r, ofCarrier)
			total.add(r, ofCarrier)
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
