package pumping

import (
	"bytes"
	"encoding/gob"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
)

const (
	abroad  = 994501230000
	learned = float64(5 * day)
)

func atHome(r *rand.Rand) uint64 { return 447100000000 + r.Uint64N(5e8) }

// taught returns a guard that has seen five days of messages to new handsets in one country.
func taught() *Guard {
	g, r := &Guard{Learning: DefaultLearning}, rand.New(rand.NewPCG(1, 1))
	for at := 0.0; at < learned; at += 200 {
		g.send(atHome(r), at)
	}
	return g
}

// sendRun sends to n consecutive numbers, one a second, and returns how many passed and the last verdict.
func (g *Guard) sendRun(first uint64, n int, from float64) (passed int, last *timeline.Suspicion) {
	for i := range n {
		if last = g.send(first+uint64(i), from+float64(i)); last == nil {
			passed++
		}
	}
	return passed, last
}

func TestRunIsBlockedInItsBlockAndNowhereElse(t *testing.T) {
	g := taught()
	g.send(abroad+900, learned)
	passed, last := g.sendRun(abroad, 500, learned+float64(day))
	want := timeline.Suspicion{
		Signal: RunSignal, Range: "+994501230",
		Reason: "a run of numbers among the 1,000 numbers of +994501230: 500 messages to new handsets in 8m19s, where 0.0 are usual",
	}
	if passed > 60 || last == nil || *last != want {
		t.Fatalf("%d passed, and the last got %+v", passed, last)
	}
	for what, to := range map[string]uint64{"a handset that was served before": abroad + 900, "the next block": abroad + 1000, "the country": 994551234567, "home": 447700900123} {
		if s := g.send(to, learned+float64(day)+600); s != nil {
			t.Errorf("%s is blocked: %+v", what, s)
		}
	}
	if g.send(abroad+20, learned+float64(day)+600) == nil {
		t.Error("a number that passed before the attack was known passes again")
	}
	if s := g.send(abroad+901, learned+float64(2*day)); s != nil {
		t.Errorf("the block is still blocked a day later: %+v", s)
	}
}

func TestAttackThatGoesOnForWeeksNeverBecomesUsual(t *testing.T) {
	g, r := taught(), rand.New(rand.NewPCG(2, 2))
	passed := 0
	for at := learned; at < learned+float64(20*day); at += 90 {
		g.send(atHome(r), at)
		if s := g.send(994500000000+r.Uint64N(6e7), at); s == nil {
			passed++
		} else if s.Range != "AZ" || s.Signal != CountrySignal {
			t.Fatalf("after %.0f s and %d that passed, it is blocked as %+v", at-learned, passed, s)
		}
	}
	if passed > 200 {
		t.Errorf("%d passed", passed)
	}
}

func TestGuardSuspectsNothingUntilItHasHadTimeAndMessages(t *testing.T) {
	g := &Guard{Learning: DefaultLearning}
	if passed, _ := g.sendRun(abroad, 90, 0); passed != 90 || !g.IsLearning(timeline.Time(1000*(worldStart+30*day))) {
		t.Errorf("with few messages, %d passed or it has stopped learning", passed)
	}
	if passed, _ := g.sendRun(abroad+1e6, 900, float64(3*day)-1000); passed != 900 {
		t.Errorf("within three days, only %d passed", passed)
	}
}

func TestTrialJudgesAsTheGuardWouldAndChangesNothing(t *testing.T) {
	g, untouched := taught(), taught()
	tried, _ := g.Trial().sendRun(abroad, 300, learned)
	if !reflect.DeepEqual(g, untouched) {
		t.Error("the trial has changed the guard")
	}
	if passed, _ := g.sendRun(abroad, 300, learned); passed != tried {
		t.Errorf("%d passed in the trial, and %d in earnest", tried, passed)
	}
}

func TestSavedGuardGoesOnBlockingAndHoldsNoWholeNumber(t *testing.T) {
	g := taught()
	g.send(abroad+900, learned)
	g.send(abroad+901, learned)
	g.sendRun(abroad, 200, learned+float64(day))
	if !g.Forget("994501230901") {
		t.Error("the handset to forget was not known")
	}
	var encoded bytes.Buffer
	var saved Saved
	if err := gob.NewEncoder(&encoded).Encode(g.Save()); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(encoded.String(), "99450123") {
		t.Error("it holds a number")
	}
	if err := gob.NewDecoder(&encoded).Decode(&saved); err != nil {
		t.Fatal(err)
	}
	g = saved.Restore()
	for to, blocked := range map[uint64]bool{abroad + 300: true, abroad + 900: false, abroad + 901: true} {
		if got := g.send(to, learned+float64(day)+300) != nil; got != blocked {
			t.Errorf("%d is blocked: %t", to, got)
		}
	}
}

func TestStateIsBoundedAndAnAttackIsStillSeen(t *testing.T) {
	g, r := taught(), rand.New(rand.NewPCG(3, 3))
	passed := 0
	for i := range 40_000 {
		g.send(atHome(r), learned+float64(i/100))
		if i%20 == 0 && g.send(abroad+r.Uint64N(1e4), learned+float64(i/100)) == nil {
			passed++
		}
	}
	if len(g.blocks.histories) > maxBlocks || len(g.doubtful) > maxDoubtful || passed > 200 {
		t.Errorf("it has %d blocks and %d doubtful handsets, and %d of 2,000 passed", len(g.blocks.histories), len(g.doubtful), passed)
	}
	var s served
	for f := range fingerprint(2*generationSize + 1) {
		s.add(f, 0)
	}
	if s.has(0) || !s.has(generationSize) {
		t.Error("the served handsets are not those of the last two generations")
	}
}

func TestRangeIsReadAsTyped(t *testing.T) {
	for typed, want := range map[string]Range{" az": "AZ", "+994 50 123": "+99450123", "0099450123xxxx": "+99450123", "00881*": "+881", "070": "+4470", "UK": "", "+": "", "00": "", "": ""} {
		if got, err := ParseRange(typed); got.At("GB") != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v", typed, got, err)
		}
	}
}

func TestSharesOfAnIncidentAddUpAndItsChartStaysShort(t *testing.T) {
	start, cost := timeline.Time(1000*worldStart+12345), price.Amount(30_000)
	share := func(from time.Duration, minutes int, blocked bool) Incident {
		in := NewIncident("app", timeline.Suspicion{Range: "AZ"}, start.Add(from))
		for i := range minutes {
			in.Add(start.Add(from+time.Duration(i)*time.Minute), blocked, &cost)
		}
		return *in
	}
	merged := Merge([]Incident{share(time.Hour, 600, true), share(0, 5, false), share(24*time.Hour, 1, true)})
	if len(merged) != 2 {
		t.Fatalf("there are %d incidents", len(merged))
	}
	in, charted := merged[1], 0
	for _, messages := range in.Counts {
		charted += messages
	}
	if in.Blocked != 600 || in.Marked != 5 || in.Saved != 600*cost || in.Spent != 5*cost || in.Began != start {
		t.Errorf("the first is %+v", in)
	}
	if charted != 605 || len(in.Counts) > maxSteps || slices.Max(in.Counts) != int(in.Step/time.Minute) {
		t.Errorf("its chart has steps of %v: %v", in.Step, in.Counts)
	}
}

// Each message is to a new handset, which is the most work.
func BenchmarkNewHandset(b *testing.B) {
	g, r := taught(), rand.New(rand.NewPCG(4, 4))
	for at := learned; b.Loop(); at += 0.001 {
		g.send(atHome(r), at)
	}
}
