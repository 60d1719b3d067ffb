package route

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Path is one carrier's way to one country, which is empty for numbers that have none.
type Path struct {
	Carrier string `json:"carrier"`
	Country string `json:"country"`
}

// forgetAfter is how long a path is remembered after the last message that could have taken it.
const forgetAfter = 24 * time.Hour

// Deliveries follows how much each path delivers, and says which to pass over. It is used only in transactions,
// and is not stored: after a restart every path is trusted again. It remembers at most 640 messages of each.
//
// Messages are judged in batches, in the order in which they were sent, and one that awaits its receipt counts as delivered
// until it is overdue. That is because receipts of failure come sooner than the others. The zero value knows no path.
type Deliveries struct {
	Log *slog.Logger

	watched map[string]bool // the carriers of the routes that watch delivery
	paths   map[Path]*pathState
	awaited map[Attempt]*batch
	changed []*pathState // since the last report
	sweptAt time.Time
}

// Attempt is one try of a message at a carrier.
type Attempt struct {
	Message timeline.ID
	Number  int
}

// Configure applies new settings. It forgets the carriers that no route watches any more.
func (d *Deliveries) Configure(s *settings.Snapshot) {
	d.watched = make(map[string]bool)
	for i := range s.Routes {
		if !s.Routes[i].WatchDelivery {
			continue
		}
		for _, target := range s.Routes[i].Carriers {
			d.watched[target.Name] = true
		}
	}
	for p, state := range d.paths {
		if !d.watched[p.Carrier] {
			d.forget(state)
		}
	}
}

// WatchesAny reports whether some route watches delivery.
func (d *Deliveries) WatchesAny() bool { return len(d.watched) > 0 }

// Watches reports whether a carrier is in such a route.
func (d *Deliveries) Watches(carrier string) bool { return d.watched[carrier] }

func (d *Deliveries) forget(s *pathState) {
	s.dropBatches(func(*batch) bool { return true })
	delete(d.paths, s.Path)
}

func (d *Deliveries) state(p Path) *pathState {
	s := d.paths[p]
	if s == nil {
		if d.paths == nil {
			d.paths = make(map[Path]*pathState)
			d.awaited = make(map[Attempt]*batch)
		}
		s = &pathState{Path: p, all: d}
		d.paths[p] = s
	}
	return s
}

// Sent notes that a message has reached a carrier, whose receipt is overdue after some time.
func (d *Deliveries) Sent(p Path, a Attempt, handset string, overdueAfter time.Duration, clock time.Time) {
	d.sweep(clock)
	if d.awaited[a] == nil {
		s := d.state(p)
		s.overdueAfter = overdueAfter
		s.add(a, handset, clock)
	}
}

// Settled notes how an attempt ended, and how long its receipt took.
func (d *Deliveries) Settled(a Attempt, delivered bool, delay time.Duration, clock time.Time) {
	b := d.awaited[a]
	if b == nil {
		return
	}
	delete(d.awaited, a)
	b.settle(a, delivered)
	if delivered {
		b.path.noteDelay(delay)
	}
	b.path.judge(b, delivered, clock)
}

// standing reports whether a path is passed over, and whether it is to get a message all the same.
func (d *Deliveries) standing(p Path, clock time.Time) (passedOver, trialDue bool) {
	s := d.paths[p]
	if s == nil {
		return false, false
	}
	s.usedAt = clock
	s.checkOverdue(clock)
	return s.passedOver(), s.passedOver() && s.untilTrial <= 0
}

// Took notes which paths a message passed over, and which it took as a trial.
func (d *Deliveries) Took(options []Option, c Choice) {
	for i := range options {
		o := &options[i]
		switch s := d.paths[o.Path()]; {
		case s == nil || !o.PassedOver:
		case i == c.index:
			s.untilTrial = trialEvery - 1
		case o.preferred:
			s.untilTrial--
		}
	}
}

// sweep forgets the paths that have long been unused, and the messages of those that are idle.
func (d *Deliveries) sweep(clock time.Time) {
	if clock.Sub(d.sweptAt) < time.Minute {
		return
	}
	d.sweptAt = clock
	for _, s := range d.paths {
		s.checkOverdue(clock)
		if clock.Sub(s.usedAt) > forgetAfter {
			d.forget(s)
		}
	}
}

// PassedOver is a path that delivers too little.
type PassedOver struct {
	Country string    `json:"country" doc:"Empty for numbers that have none."`
	Since   time.Time `json:"since"`
	Usual   float64   `json:"usual_delivery_rate,omitempty" doc:"The share that it delivered before, if that is known."`
}

// PassedOver returns a carrier's paths that are, by country.
func (d *Deliveries) PassedOver(carrier string, clock time.Time) (all []PassedOver) {
	d.sweep(clock)
	for _, s := range d.paths {
		if s.Carrier != carrier {
			continue
		}
		s.checkOverdue(clock)
		if s.passedOver() {
			all = append(all, PassedOver{Country: s.Country, Since: s.since.UTC(), Usual: s.usual})
		}
	}
	slices.SortFunc(all, func(a, b PassedOver) int { return cmp.Compare(a.Country, b.Country) })
	return all
}

// MergePassedOver returns the countries of two journals' lists, each since the earlier time.
func MergePassedOver(a, b []PassedOver) []PassedOver {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y PassedOver) int { return cmp.Or(cmp.Compare(x.Country, y.Country), x.Since.Compare(y.Since)) })
	return slices.CompactFunc(all, func(x, y PassedOver) bool { return x.Country == y.Country })
}

// DeliveryNews is what one journal of a cluster has seen of a path since its last report. With it, the journals judge together.
type DeliveryNews struct {
	Path
	Shortfall  float64 `json:"shortfall,omitempty"` // by how much it has grown
	PassedOver bool    `json:"passed_over,omitempty"`
	Recovered  bool    `json:"recovered,omitempty"`
}

// Report returns the news. There is none while every path delivers.
func (d *Deliveries) Report() (news []DeliveryNews) {
	for _, s := range d.changed {
		news = append(news, *s.news)
		s.news = nil
	}
	d.changed = nil
	return news
}

// Hear takes another journal's news.
func (d *Deliveries) Hear(news []DeliveryNews, clock time.Time) {
	for _, n := range news {
		s := d.state(n.Path)
		s.usedAt = clock
		switch {
		case n.Recovered:
			s.trustAgain()
		case n.PassedOver:
			s.addShortfall(maxShortfall, clock)
		default:
			s.addShortfall(n.Shortfall, clock)
		}
	}
}

func (d *Deliveries) log(level slog.Level, text string, p Path) {
	if d.Log != nil {
		d.Log.Log(context.Background(), level, text, "carrier", p.Carrier, "country", p.Country)
	}
}
