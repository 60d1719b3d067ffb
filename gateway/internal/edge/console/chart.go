package console

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/report/traffic"
)

const (
	colours   = 6 // more lines than this cannot be told apart
	minPoints = 10
)

// A series is a carrier's, an account's or a country's line.
type series struct {
	traffic.Line
	Colour int // from 1, or 0 if it is only listed
}

// A chart is drawn in a square of 100 by 100, which the style sheet stretches.
type chart struct {
	Title, Total string
	Scale        []string // from the top down
	Times        []string
	Strokes      []stroke
	Columns      []column
}

type stroke struct {
	Colour            int
	Complete, Filling string // paths; the last stretch of time is not over
	Dots              string // the points that no line reaches
}

// A column shows the values of one stretch under the pointer.
type column struct {
	X, Width float64
	Values   string
}

// A measure is what one chart shows.
type measure struct {
	title string
	of    func(traffic.Point) *float64
	write func(float64) string
	least float64 // the top of the scale
}

// coloured gives the busiest lines their colours by name, so that they keep them when they change places.
func coloured(lines []traffic.Line) []series {
	var all []series
	for _, line := range lines {
		all = append(all, series{Line: line})
	}
	drawn := all[:min(len(all), colours)]
	slices.SortFunc(drawn, func(a, b series) int { return cmp.Compare(a.Name, b.Name) })
	for i := range drawn {
		drawn[i].Colour = i + 1
	}
	return all
}

func charts(t traffic.Chart, lines []series, zone *time.Location) (all []chart) {
	if len(lines) == 0 {
		return nil
	}
	whole := func(n float64) string { return grouped(int64(n)) }
	for _, m := range []measure{
		{"Messages", func(p traffic.Point) *float64 { return new(float64(p.Submitted)) }, whole, 2},
		{"Delivery rate", func(p traffic.Point) *float64 { return p.DeliveryRate }, percent, 1},
		{"Receipt delay, 95th percentile", func(p traffic.Point) *float64 { return p.DelayP95 }, seconds, 0.1},
		{"Missing receipts", func(p traffic.Point) *float64 { return new(float64(p.Missing)) }, whole, 2},
	} {
		all = append(all, m.draw(t, lines[:min(len(lines), colours)], zone))
	}
	return all
}

func (m measure) draw(t traffic.Chart, lines []series, zone *time.Location) chart {
	// The time before the counts began is unknown, not zero, and most of it is left out.
	step := time.Duration(t.StepSeconds) * time.Second
	points := t.All.Points
	known := max(slices.IndexFunc(points, func(p traffic.Point) bool { return p.At.Add(step).After(t.Since) }), 0)
	first, last := max(min(known, len(points)-minPoints), 0), len(points)-1
	width, top := 100/float64(max(last-first, 1)), m.least
	clock := func(i int) string { return points[i].At.In(zone).Format("15:04") }
	c := chart{Title: m.title, Total: m.show(t.All.Total), Times: []string{clock(first), clock(last)}}
	for i := known; i <= last; i++ {
		values := clock(i)
		for _, line := range lines {
			values += "\n" + cmp.Or(line.Name, "unknown") + ": " + m.show(line.Points[i])
			if y := m.of(line.Points[i]); y != nil {
				top = max(top, *y)
			}
		}
		left := max((float64(i-first)-0.5)*width, 0)
		c.Columns = append(c.Columns, column{left, min((float64(i-first)+0.5)*width, 100) - left, values})
	}
	top = roundUp(top)
	c.Scale = []string{m.write(top), m.write(top / 2), "0"}
	for _, line := range lines {
		var spots []string
		for i, p := range line.Points[known:] {
			var spot string
			if y := m.of(p); y != nil {
				spot = fmt.Sprintf("%.1f %.1f", float64(known+i-first)*width, 100-100*(*y/top))
			}
			spots = append(spots, spot)
		}
		c.Strokes = append(c.Strokes, connect(spots, line.Colour))
	}
	return c
}

// connect draws through coordinates, and leaves a gap where one is empty.
func connect(spots []string, colour int) stroke {
	s, last := stroke{Colour: colour}, len(spots)-1
	for i, spot := range spots {
		joined := i > 0 && spots[i-1] != ""
		switch {
		case spot == "":
		case joined && i == last:
			s.Filling = "M" + spots[i-1] + "L" + spot
		case joined:
			s.Complete += "L" + spot
		case i < last && spots[i+1] != "":
			s.Complete += "M" + spot
		default:
			s.Dots += "M" + spot + "h0"
		}
	}
	return s
}

func (m measure) show(p traffic.Point) string {
	if y := m.of(p); y != nil {
		return m.write(*y)
	}
	return "–"
}

// roundUp returns the next number with one digit and a round half.
func roundUp(y float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(y)))
	for _, digit := range []float64{1, 2, 4, 6, 8} {
		if y <= digit*unit {
			return digit * unit
		}
	}
	return 10 * unit
}
