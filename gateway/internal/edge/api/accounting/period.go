package accounting

import (
	"cmp"
	"time"
	_ "time/tzdata" // a minimal system has none

	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// PeriodParameters name the days of a report.
type PeriodParameters struct {
	From string `query:"from" doc:"The first day, as 2027-01-05. The default is the first of the month."`
	To   string `query:"to" doc:"The last day. The default is today."`
	Zone string `query:"zone" default:"UTC" maxLength:"64" doc:"The time zone of the days, such as Europe/London."`
}

// A period is some whole days in one time zone.
type period struct {
	from, to string // as dates, which sort as the days do
	zone     *time.Location
	// Some zones skip midnight, so a day's slots are found by their dates. These times have a day to spare at each end.
	earliest, latest time.Time

	slot store.Slot // that dayOf was last asked about
	day  string
}

func (in *PeriodParameters) read() (*period, error) {
	zone, err := time.LoadLocation(in.Zone)
	if err != nil {
		return nil, problem.Invalid("query.zone", "name a time zone, such as Europe/London or UTC")
	}
	p := &period{to: cmp.Or(in.To, time.Now().In(zone).Format(time.DateOnly)), zone: zone}
	last, err := time.Parse(time.DateOnly, p.to)
	if err != nil {
		return nil, problem.Invalid("query.to", "write a day, as 2027-01-05")
	}
	p.from = cmp.Or(in.From, last.Format("2006-01-")+"01")
	first, err := time.Parse(time.DateOnly, p.from)
	if err != nil || first.After(last) {
		return nil, problem.Invalid("query.from", "write a day that is not after the last, as 2027-01-05")
	}
	p.earliest = first.AddDate(0, 0, -1)
	p.latest = last.AddDate(0, 0, 2)
	return p, nil
}

func (p *period) dayAt(t time.Time) string { return t.In(p.zone).Format(time.DateOnly) }

func (p *period) dayOf(slot store.Slot) string {
	if slot != p.slot {
		p.slot = slot
		p.day = p.dayAt(slot.Time())
	}
	return p.day
}

func (p *period) has(day string) bool { return p.from <= day && day <= p.to }
