package guard

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

const (
	// maxReported keeps a report well within what NATS carries in one message. The rest go in the next.
	maxReported = 2000
	// maxUnreported is how many may wait. The other journals do not learn of any more.
	maxUnreported = 50 * maxReported
)

// A Report is one message, as a journal tells the others of it in JSON.
type Report struct {
	Account string        `json:"a"`
	Digits  string        `json:"d"`
	Country string        `json:"c,omitempty"`
	At      timeline.Time `json:"t"`
	Signal  string        `json:"s,omitempty"` // if it was suspect
	Range   string        `json:"r,omitempty"`
}

func (g *Guards) report(a *settings.Account, s pumping.Sighting) {
	if !g.options.Reports || len(g.unreported) == maxUnreported {
		return
	}
	told := Report{Account: a.Name, Digits: s.To.Digits, Country: s.To.Country, At: s.At}
	if s.Suspicion != nil {
		told.Signal, told.Range = s.Suspicion.Signal, s.Suspicion.Range
	}
	g.unreported = append(g.unreported, told)
}

// Report returns messages that the other journals have not been told of.
func (g *Guards) Report() []Report {
	if len(g.unreported) <= maxReported {
		all := g.unreported
		g.unreported = nil
		return all
	}
	some := g.unreported[:maxReported]
	g.unreported = g.unreported[maxReported:]
	return some
}

// Hear learns from another journal's messages. An incident that begins there is announced there.
func (g *Guards) Hear(reports []Report) {
	for _, told := range reports {
		a := g.options.Settings.Load().Account(told.Account)
		if a == nil || !a.HasGuard() {
			continue
		}
		s := pumping.Sighting{To: number.Destination{Digits: told.Digits, Country: told.Country}, At: told.At}
		if told.Signal != "" {
			s.Suspicion = &timeline.Suspicion{Signal: told.Signal, Range: told.Range}
		}
		g.learn(a, s)
	}
}
