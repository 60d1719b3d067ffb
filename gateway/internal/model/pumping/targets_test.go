package pumping

import (
	"flag"
	"fmt"
	"maps"
	"strconv"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/number"
)

var (
	worlds    = flag.Uint64("worlds", 4, "how many synthetic worlds to try the guard in")
	firstSeed = flag.Uint64("first", 1, "the seed of the first")
)

// The targets: the least of each attack that is blocked, and the most of a world's honest messages.
const attackTarget, honestTarget = 0.9, 0.001

func destinationOf(n uint64) number.Destination {
	digits := strconv.FormatUint(n, 10)
	return number.Destination{Digits: digits, Country: number.Of(digits)}
}

// send judges a message and has the guard learn from it.
func (g *Guard) send(to uint64, after float64) *timeline.Suspicion {
	d, at := destinationOf(to), timeline.Time(1000*(float64(worldStart)+after))
	suspicion := g.Judge(d, at)
	g.Learn(d, at, suspicion)
	return suspicion
}

type tally struct {
	sent, blocked int
	first         string // when and why one was first blocked
}

func (t tally) share() float64 { return float64(t.blocked) / float64(t.sent) }

func (t tally) plus(other tally) tally {
	return tally{sent: t.sent + other.sent, blocked: t.blocked + other.blocked}
}

func (t tally) String() string {
	return fmt.Sprintf("%d of %d (%.3f%%) %s", t.blocked, t.sent, 100*t.share(), t.first)
}

func (w *world) play() map[string]tally {
	g, tallies := &Guard{Learning: DefaultLearning}, make(map[string]tally)
	for _, m := range w.messages {
		t := tallies[m.label]
		t.sent++
		if s := g.send(m.to, m.at); s != nil {
			t.blocked++
			if t.first == "" {
				t.first = fmt.Sprintf("from day %.1f for %s", m.at/float64(day), s.Reason)
			}
		}
		tallies[m.label] = t
	}
	return tallies
}

// With -v it prints the totals. docs/protection.md has the command for many worlds.
func TestAttacksAreBlockedAndHonestTrafficIsNot(t *testing.T) {
	var allAttacks, allHonest tally
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		w := newWorld(seed)
		tallies := w.play()
		for _, name := range w.attacks {
			if tallies[name].share() < attackTarget {
				t.Errorf("world %d (%s): blocked only %v of %s", seed, w.about, tallies[name], name)
			}
			allAttacks = allAttacks.plus(tallies[name])
			delete(tallies, name)
		}
		var honest tally
		for _, kind := range tallies {
			honest = honest.plus(kind)
		}
		maps.DeleteFunc(tallies, func(_ string, kind tally) bool { return kind.blocked <= honest.blocked/4 })
		if honest.share() > honestTarget {
			t.Errorf("world %d (%s): blocked %v honest messages: %v, beside %q", seed, w.about, honest, tallies, w.attacks)
		}
		allHonest = allHonest.plus(honest)
	}
	t.Logf("blocked %v of the attacks, and %v of the honest messages", allAttacks, allHonest)
}
