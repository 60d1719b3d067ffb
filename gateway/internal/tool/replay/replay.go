// Package replay tries the pumping guard on past traffic in a CSV file.
//
// The file is held in memory and read twice: once for the messages, which are judged in order of time, and once to print its rows.
package replay

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
)

// Options configure [Run].
type Options struct {
	Country  string        // whose national numbers the file has, if any
	Learning time.Duration // the default is the live guard's
}

// Summary is what a replay came to.
type Summary struct {
	Messages, Blocked int
	// Learning is how many of the messages came while their guard was learning.
	Learning  int
	Incidents []pumping.Incident // oldest first
}

// A message is a row that is judged.
type message struct {
	row     int // from 0, after the header
	account string
	at      timeline.Time
	to      number.Destination
}

// Run writes the rows of in to out, in their order, each with its verdict. After a fault in the file it has written nothing.
func Run(in io.Reader, out io.Writer, o Options) (Summary, error) {
	f, err := readFile(in)
	if err != nil {
		return Summary{}, err
	}
	messages, err := f.messages(o.Country)
	if err != nil {
		return Summary{}, err
	}
	if n := len(messages); n > 0 && messages[0].at > messages[n-1].at {
		slices.Reverse(messages) // so that those of one moment come in their order too
	}
	slices.SortStableFunc(messages, func(a, b message) int { return cmp.Compare(a.at, b.at) })
	blocked, summary := judge(messages, cmp.Or(o.Learning, pumping.DefaultLearning))
	return summary, f.write(out, blocked)
}

// judge gives each account a guard, and returns the rows that are blocked.
func judge(messages []message, learning time.Duration) (blocked map[int]bool, s Summary) {
	type place struct{ account, inRange string }
	guards := make(map[string]*pumping.Guard)
	latest := make(map[place]int)
	blocked = make(map[int]bool)
	for _, m := range messages {
		g := guards[m.account]
		if g == nil {
			g = &pumping.Guard{Learning: learning}
			guards[m.account] = g
		}
		if g.IsLearning(m.at) {
			s.Learning++
		}
		suspicion := g.Judge(m.to, m.at)
		g.Learn(m.to, m.at, suspicion)
		if suspicion == nil {
			continue
		}
		blocked[m.row] = true
		here := place{account: m.account, inRange: suspicion.Range}
		if i, ok := latest[here]; !ok || !s.Incidents[i].Continues(suspicion.Range, m.at) {
			latest[here] = len(s.Incidents)
			s.Incidents = append(s.Incidents, *pumping.NewIncident(m.account, *suspicion, m.at))
		}
		s.Incidents[latest[here]].Add(m.at, true, nil)
	}
	s.Messages, s.Blocked = len(messages), len(blocked)
	return blocked, s
}

func (f *file) write(out io.Writer, blocked map[int]bool) error {
	w := csv.NewWriter(out)
	w.Comma = f.separator
	err := w.Write(append(slices.Clone(f.header), "verdict"))
	if err == nil {
		err = f.eachRow(func(row int, cells []string) error {
			if blocked[row] {
				return w.Write(append(cells, "block"))
			}
			return w.Write(append(cells, "allow"))
		})
	}
	w.Flush()
	return errors.Join(err, w.Error())
}
