package route_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
)

const cheapest = "[[route]]\ncarriers = [\"a\", \"b\"]\nchoose = \"cheapest\"\n"

// pricedCarriers has "a", which is cheaper in GB, and "b", which is cheaper in FR.
func pricedCarriers(t testing.TB, routes string) *settings.Snapshot {
	return settingstest.New(t, settingstest.Tables{Carrier: `price_list = "a"`, Rest: settingstest.Carrier("b", `price_list = "b"`) +
		settingstest.PriceList(t, "a", "Country,Price\nGB,0.03\nFR,0.06\nIE,0.02\nDE,0.05\n") +
		settingstest.PriceList(t, "b", "Country,Price\nGB,0.05\nFR,0.04\nIE,0.03\nDE,0.05\nIT,0.09\n") + routes})
}

// A behaviour is how a simulated carrier treats messages.
type behaviour struct {
	delivers float64
	silent   bool          // it sends no receipt for the others
	delay    time.Duration // of a delivery, on average; a failure is reported at once
}

var well = behaviour{delivers: 0.97, delay: 2 * time.Second}

type simulatedReceipt struct {
	journal   int
	attempt   route.Attempt
	delivered bool
	sent, due time.Time
}

// A simulation sends messages through the journals of one gateway in turn.
type simulation struct {
	settings *settings.Snapshot
	rule     *route.Rule
	journals []*route.Deliveries
	random   *rand.Rand

	a, b     behaviour
	gap      time.Duration // between messages
	numbers  int           // how many handsets there are
	start    string        // of their numbers
	clock    time.Time
	sent     int
	receipts []simulatedReceipt // by when they are due
}

// simulate runs a scenario for several seeds, on one journal and on three.
func simulate(t *testing.T, scenario func(s *simulation, expect func(what string, got, least, most int))) {
	t.Helper()
	snapshot := pricedCarriers(t, cheapest)
	for seed := range uint64(6) {
		s := &simulation{
			settings: snapshot, rule: route.New(snapshot).Match("app", "", "44"), random: rand.New(rand.NewPCG(seed, 1)),
			a: well, b: well, gap: 100 * time.Millisecond, numbers: 100_000, start: "4474001", clock: time.Unix(1_800_000_000, 0),
		}
		for range 1 + seed%2*2 {
			s.journals = append(s.journals, new(route.Deliveries))
		}
		scenario(s, func(what string, got, least, most int) {
			if got < least || got > most {
				t.Errorf("seed %d: the cheaper carrier got %d messages %s, want %d to %d", seed, got, what, least, most)
			}
		})
	}
}

// send returns how many of some messages went to "a".
func (s *simulation) send(messages int) (toA int) {
	for range messages {
		s.pass(s.gap)
		s.sent++
		journal := s.sent % len(s.journals)
		d, to := s.journals[journal], fmt.Sprintf("%s%05d", s.start, s.random.IntN(s.numbers))
		options := s.rule.Options(nil, s.settings, route.Subject{To: timeline.Address{TON: 1, Addr: to}}, s.clock)
		d.AddDelivery(options, s.clock)
		choice := s.rule.Pick(options, "", false, false)
		d.Took(options, choice)
		carrier := s.b
		if choice.Carrier == "a" {
			carrier = s.a
			toA++
		}
		r := simulatedReceipt{journal: journal, attempt: route.Attempt{Message: timeline.ID(s.sent)}, sent: s.clock, due: s.clock}
		d.Sent(route.Path{Carrier: choice.Carrier, Country: options[0].Country}, r.attempt, to, s.settings.Carrier("a").OverdueAfter, s.clock)
		if r.delivered = s.random.Float64() < carrier.delivers; r.delivered {
			r.due = r.due.Add(time.Duration(float64(carrier.delay) * (0.5 + s.random.Float64())))
		} else if carrier.silent {
			continue
		}
		i, _ := slices.BinarySearchFunc(s.receipts, r, func(x, y simulatedReceipt) int { return cmp.Or(x.due.Compare(y.due), -1) })
		s.receipts = slices.Insert(s.receipts, i, r)
	}
	return toA
}

func (s *simulation) pass(length time.Duration) {
	s.clock = s.clock.Add(length)
	for len(s.receipts) > 0 && !s.receipts[0].due.After(s.clock) {
		r := s.receipts[0]
		s.receipts = s.receipts[1:]
		s.journals[r.journal].Settled(r.attempt, r.delivered, r.due.Sub(r.sent), r.due)
	}
	for _, from := range s.journals {
		news := from.Report()
		for _, to := range s.journals {
			if to != from {
				to.Hear(news, s.clock)
			}
		}
	}
}

func TestCarrierThatFailsEveryMessageLosesItsTrafficAndWinsItBack(t *testing.T) {
	for _, history := range []int{0, 500} {
		for _, broken := range []behaviour{{}, {silent: true}} {
			simulate(t, func(s *simulation, expect func(string, int, int, int)) {
				s.gap = time.Second
				expect("while it was well", s.send(history), history, history)
				s.a = broken
				s.send(300)
				expect(fmt.Sprintf("of 200 as %+v", broken), s.send(200), 4, 12)
				s.start = "3538712"
				expect("to another country", s.send(50), 50, 50)
				s.start, s.a = "4474001", well
				s.send(500)
				expect("after its recovery", s.send(200), 200, 200)
			})
		}
	}
}

func TestSilenceIsFoundAtAHighRateOnceReceiptsAreOverdue(t *testing.T) {
	simulate(t, func(s *simulation, expect func(string, int, int, int)) {
		s.a, s.gap = behaviour{silent: true}, time.Millisecond
		expect("before any was overdue", s.send(3000), 3000, 3000)
		s.pass(2 * time.Minute)
		s.send(10)
		expect("of 500", s.send(500), 10, 25)
	})
}

func TestCarrierFarBelowItsUsualRateIsPassedOver(t *testing.T) {
	simulate(t, func(s *simulation, expect func(string, int, int, int)) {
		s.send(500)
		s.a.delivers = 0.3
		s.send(400)
		expect("of 1000", s.send(1000), 30, 120)
	})
}

func TestCarrierIsKeptThroughWhatIsNotItsFault(t *testing.T) {
	for name, trouble := range map[string]func(s *simulation) (messages int){
		"a fifth of bad numbers":      func(s *simulation) int { s.a.delivers = 0.8; return 3000 },
		"the same in a burst":         func(s *simulation) int { s.a.delivers, s.gap = 0.8, 0; return 2000 },
		"handsets that are off":       func(s *simulation) int { s.a.delivers, s.a.silent = 0.8, true; return 3000 },
		"a run of bad numbers":        func(s *simulation) int { s.a.delivers = 0; return 60 },
		"three that are tried again":  func(s *simulation) int { s.a.delivers, s.numbers = 0, 3; return 140 },
		"receipts that take a minute": func(s *simulation) int { s.a.delay = time.Minute; return 3000 },
	} {
		simulate(t, func(s *simulation, expect func(string, int, int, int)) {
			s.send(300)
			messages := trouble(s)
			expect("with "+name, s.send(messages), messages, messages)
			s.a, s.numbers, s.gap = well, 100_000, 100*time.Millisecond
			expect("after "+name, s.send(200), 200, 200)
		})
	}
}

func TestUsuallyLowRateIsNoFault(t *testing.T) {
	simulate(t, func(s *simulation, expect func(string, int, int, int)) {
		s.a.delivers = 0.4
		expect("of 3000", s.send(3000), 3000, 3000)
	})
}

func TestReceiptsThatAreAlwaysLateAreLearned(t *testing.T) {
	simulate(t, func(s *simulation, expect func(string, int, int, int)) {
		s.a.delay, s.gap = 10*time.Minute, time.Second
		s.send(2000)
		expect("of 2000", s.send(2000), 2000, 2000)
	})
}

func TestCheapestIsKeptWhereNoCarrierDelivers(t *testing.T) {
	simulate(t, func(s *simulation, expect func(string, int, int, int)) {
		s.a.delivers, s.b.delivers = 0, 0
		s.send(400)
		expect("of 200", s.send(200), 185, 196)
		s.b = well
		s.send(500)
		expect("of 200 once the other delivers", s.send(200), 4, 12)
	})
}

func TestChoiceIsExplainedWithTheCosts(t *testing.T) {
	s := pricedCarriers(t, cheapest+"refuse_loss = true\n")
	rule := route.New(s).Match("app", "", "44")
	for number, want := range map[string]string{
		"447400123456": "the cheapest that can take it: a costs 0.03; b costs 0.05, would be a loss",
		"33612345678":  "the cheapest that can take it: a costs 0.06, would be a loss; b costs 0.04",
	} {
		options := rule.Options(nil, s, route.Subject{To: timeline.Address{TON: 1, Addr: number}, Price: 40_000, Priced: true}, time.Now())
		if got := rule.Why(options, rule.Pick(options, "", false, false)); got != want {
			t.Errorf("%s: got %q, want %q", number, got, want)
		}
	}
}

func TestCarriersOfOnePriceShareByWeight(t *testing.T) {
	s := pricedCarriers(t, "[[route]]\ncarriers = [{name = \"a\", weight = 3}, \"b\"]\nchoose = \"cheapest\"\n")
	rule, got := route.New(s).Match("app", "", "49"), make(map[string]int)
	options := rule.Options(nil, s, route.Subject{To: timeline.Address{TON: 1, Addr: "4915112345678"}}, time.Now())
	for range 400 {
		carrier := rule.Pick(options, "", false, false).Carrier
		rule.Took(carrier)
		got[carrier]++
	}
	if got["a"] < 298 || got["a"] > 302 {
		t.Errorf("they got %v", got)
	}
}

func BenchmarkPickAndFollow(b *testing.B) {
	s := pricedCarriers(b, cheapest)
	rule, d, now := route.New(s).Match("app", "", "44"), new(route.Deliveries), time.Now()
	subject := route.Subject{To: timeline.Address{TON: 1, Addr: "447400123456"}}
	var options []route.Option
	b.ReportAllocs()
	for id := timeline.ID(1); b.Loop(); id++ {
		options = rule.Options(options[:0], s, subject, now)
		d.AddDelivery(options, now)
		choice := rule.Pick(options, "", false, false)
		d.Took(options, choice)
		rule.Why(options, choice)
		d.Sent(options[0].Path(), route.Attempt{Message: id}, subject.To.Addr, time.Minute, now)
		d.Settled(route.Attempt{Message: id}, true, time.Second, now)
	}
}
