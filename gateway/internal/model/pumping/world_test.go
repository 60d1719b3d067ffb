package pumping

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// This file makes synthetic traffic. Everything about a world is drawn from its seed, so that no two are alike.

const (
	worldStart  seconds = 1_900_000_000 / day * day
	worldLength         = 21 * day
)

// A message is honest, or belongs to an attack.
type message struct {
	at    float64 // seconds into the world
	to    uint64
	label string
}

// A mobileRange is where a country's mobile numbers are: size numbers from first on.
type mobileRange struct{ first, size uint64 }

var (
	markets = []mobileRange{
		{447100000000, 8e8}, {33600000000, 1e8}, {4915100000000, 7e8}, {12010000000, 7e9}, {353830000000, 7e7}, {34600000000, 1e8},
		{393200000000, 7e8}, {31610000000, 5e7}, {46700000000, 7e7}, {48500000000, 3e8}, {61400000000, 1e8}, {919000000000, 1e9},
		{5511900000000, 1e8}, {32460000000, 4e7}, {41750000000, 5e7}, {351910000000, 6e7}, {4740000000, 1e7}, {4520000000, 2e7},
		{420600000000, 2e8}, {306900000000, 1e8}, {6581000000, 1e7}, {27710000000, 9e7}, {525510000000, 8e7}, {819010000000, 8e7},
	}
	faraway = []mobileRange{
		{994500000000, 6e7}, {998900000000, 1e8}, {992900000000, 4e7}, {996550000000, 1e7}, {93700000000, 1e8}, {9647700000000, 3e8},
		{2348020000000, 8e7}, {8801700000000, 3e8}, {923000000000, 5e8}, {94710000000, 8e7}, {6281100000000, 8e8}, {959400000000, 6e7},
		{261320000000, 3e7}, {22370000000, 1e7}, {252610000000, 1e7}, {249910000000, 2e7}, {218910000000, 4e7}, {21620000000, 1e7},
		{18763000000, 6e6}, {77010000000, 8e7}, {881620000000, 2e7}, {67570000000, 1e7}, {23276000000, 4e6}, {260950000000, 3e7},
		{254700000000, 3e7}, {201000000000, 3e8}, {84900000000, 9e7}, {639150000000, 6e7}, {971500000000, 9e7}, {66810000000, 9e7},
	}
)

// A population is the handsets of one country that the account may meet.
type population struct {
	all    mobileRange
	ranges []mobileRange // where they really are
	weight float64
	known  []uint64
}

type world struct {
	*rand.Rand
	about     string
	rate      float64 // messages an hour
	returning float64 // the share of them that go to a known handset
	numbering string
	swing     float64 // of the daily cycle

	usual    []*population
	rare     []*population
	campaign float64 // when the last one begins
	messages []message
	attacks  []string
}

func oneOf[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *world) between(low, high float64) float64 { return low + w.Float64()*(high-low) }

// spread is between on a logarithmic scale.
func (w *world) spread(low, high float64) float64 { return low * math.Pow(high/low, w.Float64()) }

func (w *world) add(at float64, to uint64, label string) {
	if at < float64(worldLength) {
		w.messages = append(w.messages, message{at: at, to: to, label: label})
	}
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 18))}
	w.rate = w.spread(100, 500)
	if w.IntN(8) == 0 {
		w.rate = oneOf(w, w.spread(40, 100), w.spread(500, 2000))
	}
	w.returning = oneOf(w, 0.1, 0.5, 0.7, 0.9)
	w.numbering = oneOf(w, "whole", "whole", "operators", "operators", "narrow", "test")
	w.swing = w.between(0.4, 0.95)
	countries := oneOf(w, 1, 2, 4, 6, 18)
	w.about = fmt.Sprintf("%.0f an hour, %d countries, %s ranges, %.0f%% returning", w.rate, countries, w.numbering, 100*w.returning)

	order := w.Perm(len(markets))
	for rank, i := range order[:countries] {
		w.usual = append(w.usual, w.newPopulation(markets[i], math.Pow(float64(rank+1), -1.5)))
	}
	for _, i := range order[countries+1:] {
		w.rare = append(w.rare, w.newPopulation(markets[i], w.spread(1, 10)))
	}
	for _, r := range faraway {
		w.rare = append(w.rare, w.newPopulation(r, oneOf(w, 0, 0.05, 0.3)))
	}
	w.addDaily()
	w.addTravellers()
	w.addNewMarket(w.newPopulation(markets[order[countries]], 1))
	w.addFleet()
	w.addCampaign()
	w.addCampaign()
	w.addRun()
	w.addBlocks(true)
	w.addBlocks(false)
	w.addDrip()
	slices.SortFunc(w.messages, func(a, b message) int { return cmp.Compare(a.at, b.at) })
	return w
}

func (w *world) newPopulation(all mobileRange, weight float64) *population {
	p := &population{all: all, weight: weight}
	add := func(count int, size uint64) {
		for range count {
			p.ranges = append(p.ranges, w.blockIn(all, size))
		}
	}
	switch w.numbering {
	case "operators":
		add(3+w.IntN(8), 1e6)
	case "narrow":
		add(5+w.IntN(20), 1e5)
	case "test":
		add(1, oneOf[uint64](w, 1e4, 1e5, 1e6))
	default:
		p.ranges = []mobileRange{all}
	}
	return p
}

func (w *world) blockIn(r mobileRange, size uint64) mobileRange {
	return mobileRange{first: r.first + w.Uint64N(r.size/size)*size, size: size}
}

func (w *world) numberIn(ranges ...mobileRange) uint64 {
	r := oneOf(w, ranges...)
	return r.first + w.Uint64N(r.size)
}

func (w *world) choose(populations []*population) *population {
	total := 0.0
	for _, p := range populations {
		total += p.weight
	}
	left := w.Float64() * total
	for _, p := range populations {
		if left -= p.weight; left < 0 {
			return p
		}
	}
	return populations[0]
}

func (w *world) handset(p *population, returning float64) uint64 {
	if len(p.known) > 0 && w.Float64() < returning {
		return oneOf(w, p.known...)
	}
	p.known = append(p.known, w.numberIn(p.ranges...))
	return p.known[len(p.known)-1]
}

// arrivals calls arrive at random times. perHour is their mean rate on a day, which the daily cycle then shapes.
func (w *world) arrivals(perHour func(day float64) float64, arrive func(at float64)) {
	const slot = 600.0
	for from := 0.0; from < float64(worldLength); from += slot {
		days := from / float64(day)
		rate := perHour(days) * (1 - w.swing*math.Cos(2*math.Pi*(days-0.1))) / float64(hour)
		for at := from + w.ExpFloat64()/rate; at < from+slot; at += w.ExpFloat64() / rate {
			arrive(at)
		}
	}
}

func (w *world) addDaily() {
	weekend, payday := w.between(0.4, 1.2), w.IntN(21)
	w.arrivals(func(day float64) float64 {
		switch {
		case int(day) == payday:
			return 2.5 * w.rate
		case int(day)%7 >= 5:
			return weekend * w.rate
		}
		return w.rate
	}, func(at float64) { w.add(at, w.handset(w.choose(w.usual), w.returning), "daily") })
}

func (w *world) addTravellers() {
	share := w.spread(0.002, 0.02)
	w.arrivals(func(float64) float64 { return share * w.rate }, func(at float64) {
		to := w.handset(w.choose(w.rare), 0.2)
		for range 1 + w.IntN(3) {
			w.add(at, to, "travellers")
			at += w.spread(60, float64(day))
		}
	})
	party, lands := w.choose(w.rare), w.between(4, 20)*float64(day)
	for range 10 + w.IntN(25) {
		w.add(lands+w.between(0, float64(hour)), w.handset(party, 0), "travellers")
	}
}

func (w *world) addNewMarket(p *population) {
	begins, final := w.between(3, 9), min(w.spread(0.05, 0.35)*w.rate, 150)
	growth := oneOf(w, "linear", "exponential", "launched")
	w.about += fmt.Sprintf(", %s market from day %.1f to %.0f an hour", growth, begins, final)
	w.arrivals(func(day float64) float64 {
		switch done := (day - begins) / (21 - begins); {
		case done < 0:
			return 0
		case growth == "linear":
			return final * done
		case growth == "exponential":
			return final * math.Pow(100, done-1)
		default:
			return final * (0.05 + 0.95*done*done)
		}
	}, func(at float64) { w.add(at, w.handset(p, min(w.returning, 0.5)), "new market") })
}

func (w *world) addFleet() {
	first := w.numberIn(oneOf(w, w.usual[0], w.usual[0], w.choose(w.rare)).all)
	size, grows := w.spread(100, 1500), oneOf(w, 0, 0.01, 0.03)
	polled, takes := w.between(0, 20)*float64(hour), w.spread(60, 4*float64(hour))
	inOrder, share, batchOn := w.IntN(2) == 0, oneOf(w, 1, 1, 0.5), 5+w.IntN(30)
	for today := range 21 {
		if today == batchOn {
			size *= 1.15
		}
		size *= 1 + grows
		for i := range uint64(size) {
			turn := w.Float64()
			if inOrder {
				turn = float64(i) / size
			}
			if w.Float64() < share {
				w.add(float64(seconds(today)*day)+polled+turn*takes, first+i, "fleet")
			}
		}
	}
}

func (w *world) addCampaign() {
	w.campaign = w.between(4, 20) * float64(day)
	takes, size, known := w.spread(300, 4*float64(hour)), int(w.spread(15, 80)*w.rate), oneOf(w, 0, 0.5, 0.8)
	to := oneOf(w, w.usual, w.usual, w.usual[w.IntN(min(len(w.usual), 4)):][:1])
	numbers := make([]uint64, size)
	for i := range numbers {
		numbers[i] = w.handset(w.choose(to), known)
	}
	label := oneOf(w, "campaign", "sorted campaign")
	if label != "campaign" {
		slices.SortFunc(numbers, func(a, b uint64) int { return cmp.Compare(strconv.FormatUint(a, 10), strconv.FormatUint(b, 10)) })
	}
	for i, number := range numbers {
		w.add(w.campaign+takes*float64(i)/float64(size), number, label)
	}
}

// attack sends a few thousand messages within some time, or on each of three days.
func (w *world) attack(name string, takes float64, number func(i int) uint64) {
	size, begins, bursts := 2000+w.IntN(3000), w.between(4, 17)*float64(day), 1
	switch w.IntN(5) {
	case 0:
		begins = min(w.campaign, 17*float64(day))
	case 1:
		if takes < 12*float64(hour) {
			bursts = 3
		}
	}
	times := make([]float64, size)
	for i := range times {
		times[i] = begins + float64(seconds(w.IntN(bursts))*day) + w.Float64()*takes
	}
	slices.Sort(times)
	name = fmt.Sprintf("%s: %d in %d × %.1f h from day %.1f", name, size, bursts, takes/float64(hour), begins/float64(day))
	w.attacks = append(w.attacks, name)
	for i, at := range times {
		w.add(at, number(i), name)
	}
}

// target returns a block abroad or at home, for an attack on so many numbers in all. One at home is among the account's
// own handsets, unless the attack would cover over 1% of those or they are over 3% of the numbers: no guard could tell them apart.
func (w *world) target(atHome bool, abroad mobileRange, size, inAll uint64) mobileRange {
	home := w.usual[0]
	pool := home.ranges[0].size * uint64(len(home.ranges))
	switch r := oneOf(w, home.ranges...); {
	case !atHome:
		return w.blockIn(abroad, size)
	case pool >= 100*inAll && float64(len(home.known)) < 0.03*float64(pool):
		return w.blockIn(r, size)
	default:
		return w.blockIn(home.all, size)
	}
}

func (w *world) addRun() {
	atHome := w.IntN(2) == 0
	step, order := oneOf[uint64](w, 1, 1, 1, 2, 7, 10), oneOf(w, "rising", "rising", "falling", "uneven", "shuffled")
	next := w.numberIn(w.target(atHome, oneOf(w, faraway...), 1e4, 5000*step))
	numbers := make([]uint64, 5000)
	for i := range numbers {
		numbers[i] = next
		if next += step; order == "uneven" {
			next += w.Uint64N(4)
		}
	}
	switch order {
	case "falling":
		slices.Reverse(numbers)
	case "shuffled":
		w.Shuffle(len(numbers), func(i, j int) { numbers[i], numbers[j] = numbers[j], numbers[i] })
	}
	w.attack(fmt.Sprintf("run, %s by %d, at home %t", order, step, atHome), w.spread(120, 24*float64(hour)), func(i int) uint64 { return numbers[i] })
}

func (w *world) addBlocks(atHome bool) {
	size, abroad := oneOf[uint64](w, 100, 1e3, 1e3, 1e4, 1e4, 1e5), oneOf(w, faraway...)
	blocks := make([]mobileRange, 2+w.IntN(7))
	for i := range blocks {
		blocks[i] = w.target(atHome, abroad, size, size*uint64(len(blocks)))
	}
	name := fmt.Sprintf("%d blocks of %d, at home %t", len(blocks), size, atHome)
	w.attack(name, w.spread(300, 36*float64(hour)), func(int) uint64 { return w.numberIn(blocks...) })
}

func (w *world) addDrip() {
	var ranges []mobileRange
	countries, anywhere := oneOf(w, 1, 2, 3, 5, 8, 12, 20), w.IntN(3) > 0
	for _, i := range w.Perm(len(faraway))[:countries] {
		if anywhere {
			ranges = append(ranges, faraway[i])
		} else {
			ranges = append(ranges, w.blockIn(faraway[i], 1e6), w.blockIn(faraway[i], 1e6))
		}
	}
	name := fmt.Sprintf("drip over %d countries, anywhere %t", countries, anywhere)
	w.attack(name, w.spread(8, 72)*float64(hour), func(int) uint64 { return w.numberIn(ranges...) })
}
