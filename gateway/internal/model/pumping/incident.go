package pumping

import (
	"cmp"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

const (
	// An incident ends once its range has had no suspect message for this long.
	incidentGap = 6 * time.Hour
	// The steps of its chart begin at firstStep, and double whenever it would have more than maxSteps.
	firstStep = 7500 * time.Millisecond // so that they come to whole minutes
	maxSteps  = 60
)

// A Sighting is one message that a guard has judged.
type Sighting struct {
	To        number.Destination
	At        timeline.Time
	Suspicion *timeline.Suspicion // or nil
	Blocked   bool                // it was refused for that
}

// An Incident is the messages of one account that the guard has suspected in one range, with no long pause between them.
// It is saved, and nodes exchange it as JSON.
type Incident struct {
	Account            string
	timeline.Suspicion // of its first message

	Began, Last timeline.Time

	Blocked, Marked int
	// What the blocked and the marked messages cost, as far as their prices are known.
	Saved, Spent price.Amount
	Priced       bool

	// Counts has the messages in each Step, from the one that it began in.
	Step   time.Duration
	Counts []int
}

// NewIncident returns one without messages.
func NewIncident(account string, s timeline.Suspicion, at timeline.Time) *Incident {
	return &Incident{Account: account, Suspicion: s, Began: at, Last: at, Step: firstStep}
}

// Continues reports whether a message that is suspected in a range at some time belongs to the incident.
func (in *Incident) Continues(inRange string, at timeline.Time) bool {
	return in.Range == inRange && at < in.Last.Add(incidentGap)
}

// Add counts a message. cost is nil if it has no price.
func (in *Incident) Add(at timeline.Time, blocked bool, cost *price.Amount) {
	count, sum := &in.Marked, &in.Spent
	if blocked {
		count, sum = &in.Blocked, &in.Saved
	}
	*count++
	if cost != nil {
		*sum = min(*sum+*cost, price.Max)
		in.Priced = true
	}
	in.Last = max(in.Last, at)
	in.chart(at, 1)
}

// ChartBegins returns when the first step does. Steps are aligned, so that those of several journals can be added.
func (in *Incident) ChartBegins() timeline.Time {
	return in.Began - in.Began%timeline.Time(in.Step.Milliseconds())
}

func (in *Incident) chart(at timeline.Time, messages int) {
	position := func() int { return int(max(at-in.ChartBegins(), 0) / timeline.Time(in.Step.Milliseconds())) }
	for position() >= maxSteps {
		in.widenSteps()
	}
	for len(in.Counts) <= position() {
		in.Counts = append(in.Counts, 0)
	}
	in.Counts[position()] += messages
}

func (in *Incident) widenSteps() {
	narrow := *in
	in.Step, in.Counts = 2*in.Step, nil
	in.addChart(&narrow)
}

func (in *Incident) addChart(other *Incident) {
	for i, messages := range other.Counts {
		in.chart(other.ChartBegins().Add(time.Duration(i)*other.Step), messages)
	}
}

// Clone returns a copy that shares nothing.
func (in *Incident) Clone() Incident {
	clone := *in
	clone.Counts = slices.Clone(in.Counts)
	return clone
}

// Merge joins what several journals have of the same incidents, and returns them with the latest first.
func Merge(incidents []Incident) (merged []Incident) {
	slices.SortFunc(incidents, func(a, b Incident) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Range, b.Range), cmp.Compare(a.Began, b.Began))
	})
	for _, next := range incidents {
		if n := len(merged); n > 0 && merged[n-1].Account == next.Account && merged[n-1].Continues(next.Range, next.Began) {
			merged[n-1].absorb(&next)
		} else {
			merged = append(merged, next.Clone())
		}
	}
	slices.SortStableFunc(merged, func(a, b Incident) int { return cmp.Compare(b.Began, a.Began) })
	return merged
}

// absorb adds an incident that began no earlier.
func (in *Incident) absorb(other *Incident) {
	in.Reason = cmp.Or(in.Reason, other.Reason)
	in.Last = max(in.Last, other.Last)
	in.Blocked += other.Blocked
	in.Marked += other.Marked
	in.Saved += other.Saved
	in.Spent += other.Spent
	in.Priced = in.Priced || other.Priced
	for in.Step < other.Step {
		in.widenSteps()
	}
	in.addChart(other)
}
