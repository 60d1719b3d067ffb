package route

import (
	"log/slog"
	"math"
	"slices"
	"time"
)

const (
	// A path must deliver this part of its usual share, and in any case minShare.
	partOfUsual = 0.6
	minShare    = 0.15
	// usualOver is how many batches the usual share is an average of, roughly.
	usualOver = 50

	// A path is passed over when its shortfall reaches maxShortfall. A batch with nothing delivered adds
	// its size, one with a part of what it must have adds that much less, and a good one takes off goodBatch.
	maxShortfall = 80
	goodBatch    = 10
	// Failures at fewer than fewHandsets are more likely the numbers' fault. They count only where next to nothing is delivered, and for less.
	fewHandsets       = 5
	fewHandsetsWeight = 0.4

	// A path that is passed over gets one message in trialEvery, and one in quickTrialEvery after each that it delivers.
	trialEvery      = 25
	quickTrialEvery = 4
	// It has recovered once it delivers this part of its usual share in one batch of trials, and in any case minRecovery.
	recoveryOfUsual = 0.8
	minRecovery     = 0.4

	// maxBatches of a path are followed at once.
	maxBatches = 32
	// A receipt is overdue no sooner than lateFactor times the usual delay, and is still heeded for heedLate after that.
	lateFactor = 3
	heedLate   = time.Hour
)

// A pathState is what is known of one path.
type pathState struct {
	Path
	all     *Deliveries
	batches []*batch // oldest first; the last may have room

	usual   float64       // the share that it delivers when it is well
	learned int           // from how many batches
	delay   time.Duration // of its receipts for delivered messages, near their median

	shortfall  float64
	since      time.Time // when it was passed over, or zero
	untilTrial int       // messages

	overdueAfter      time.Duration
	usedAt, checkedAt time.Time
	news              *DeliveryNews // that is yet to be reported
}

func (s *pathState) passedOver() bool { return !s.since.IsZero() }

func (s *pathState) add(a Attempt, handset string, clock time.Time) {
	s.usedAt = clock
	if n := len(s.batches); n == 0 || s.batches[n-1].full() {
		s.makeRoom()
		s.batches = append(s.batches, newBatch(s))
	}
	b := s.batches[len(s.batches)-1]
	b.add(a, handset, clock)
	s.all.awaited[a] = b
}

// makeRoom drops the batch that has least to tell. The oldest ones stay, or none would live to be overdue at a high rate.
func (s *pathState) makeRoom() {
	if len(s.batches) < maxBatches {
		return
	}
	spare := s.batches[maxBatches/2]
	if i := slices.IndexFunc(s.batches[1:], func(b *batch) bool { return b.good }); i >= 0 {
		spare = s.batches[1+i]
	} else if i := slices.IndexFunc(s.batches[maxBatches/4:], func(b *batch) bool { return b.overdue }); i >= 0 {
		spare = s.batches[maxBatches/4+i]
	}
	s.dropBatches(func(b *batch) bool { return b == spare })
}

func (s *pathState) dropBatches(drop func(*batch) bool) {
	s.batches = slices.DeleteFunc(s.batches, func(b *batch) bool {
		if !drop(b) {
			return false
		}
		for _, m := range b.messages {
			if m.outcome == awaited {
				delete(s.all.awaited, m.attempt)
			}
		}
		return true
	})
}

// noteDelay moves the usual delay a step towards that of a receipt, so that a handset which was off for a day counts little.
func (s *pathState) noteDelay(delay time.Duration) {
	if delay > s.delay {
		s.delay = min(delay, max(s.delay+s.delay/4, time.Second))
	} else {
		s.delay = max(delay, s.delay-s.delay/5)
	}
}

// checkOverdue judges the batches whose time is up. It looks once a second at most.
func (s *pathState) checkOverdue(clock time.Time) {
	if clock.Sub(s.checkedAt) < time.Second {
		return
	}
	s.checkedAt = clock
	patience := max(s.overdueAfter, lateFactor*s.delay)
	for {
		i := slices.IndexFunc(s.batches, func(b *batch) bool { return b.full() && !b.overdue && clock.Sub(b.lastSent) > patience })
		if i < 0 {
			break
		}
		s.batches[i].overdue = true
		s.judge(s.batches[i], false, clock)
	}
	s.dropBatches(func(b *batch) bool { return b.overdue && clock.Sub(b.lastSent) > patience+heedLate })
}

// judge acts on a batch that has just had a delivery, a failure, or the end of its time.
func (s *pathState) judge(b *batch, delivered bool, clock time.Time) {
	if s.passedOver() {
		s.judgeTrial(b, delivered)
	} else {
		s.judgeTraffic(b, clock)
	}
	if b.complete() || (b.overdue && b.good) {
		s.dropBatches(func(other *batch) bool { return other == b })
	}
}

func (s *pathState) judgeTraffic(b *batch, clock time.Time) {
	needed := max(partOfUsual*s.usual, minShare) * batchSize
	shortfall := b.shortfall(needed)
	change := shortfall - b.counted
	b.counted = shortfall
	if !b.good && float64(b.delivered) >= needed {
		b.good = true
		change -= goodBatch
	}
	if b.good && (b.complete() || b.overdue) {
		s.learned = min(s.learned+1, usualOver)
		s.usual += (float64(b.delivered)/batchSize - s.usual) / float64(s.learned)
	}
	change = max(change, -s.shortfall)
	if change != 0 {
		s.addShortfall(change, clock)
		news := s.pendingNews()
		news.Shortfall += change
		news.PassedOver = s.passedOver()
		news.Recovered = false
	}
}

// judgeTrial also heeds a batch from before whose receipts turn out to have been only late.
func (s *pathState) judgeTrial(b *batch, delivered bool) {
	if !delivered || (!b.trial && !b.overdue) {
		return
	}
	s.untilTrial = min(s.untilTrial, quickTrialEvery-1)
	if float64(b.delivered) >= math.Ceil(max(recoveryOfUsual*s.usual, minRecovery)*float64(cap(b.messages))) {
		s.trustAgain()
		*s.pendingNews() = DeliveryNews{Path: s.Path, Recovered: true}
	}
}

func (s *pathState) addShortfall(change float64, clock time.Time) {
	if s.passedOver() {
		return
	}
	s.shortfall = max(0, s.shortfall+change)
	if s.shortfall < maxShortfall-0.001 { // a sum of fractions may miss it by a hair
		return
	}
	s.since, s.untilTrial = clock, trialEvery-1
	s.dropBatches(func(b *batch) bool { return b.good || !b.full() })
	s.all.log(slog.LevelWarn, "a carrier delivers too little to a country, and is passed over where a route has another", s.Path)
}

func (s *pathState) trustAgain() {
	if s.passedOver() {
		s.all.log(slog.LevelInfo, "a carrier delivers to a country again", s.Path)
	}
	s.since, s.shortfall = time.Time{}, 0
	s.dropBatches(func(*batch) bool { return true })
}

func (s *pathState) pendingNews() *DeliveryNews {
	if s.news == nil {
		s.news = &DeliveryNews{Path: s.Path}
		s.all.changed = append(s.all.changed, s)
	}
	return s.news
}
