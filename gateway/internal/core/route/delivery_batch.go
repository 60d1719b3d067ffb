package route

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

const (
	batchSize = 20
	trialSize = 10
)

// A batch is some messages that were sent on a path one after another.
type batch struct {
	path     *pathState
	messages []sentMessage // its capacity is the batch's size
	lastSent time.Time
	trial    bool // the path was passed over

	delivered, failed int
	overdue           bool    // the receipts that it still lacks count as failures
	good              bool    // it has delivered enough
	counted           float64 // what it has added to the path's shortfall
}

type sentMessage struct {
	attempt Attempt
	handset uint32 // a hash
	outcome outcome
}

type outcome byte

const (
	awaited outcome = iota
	wasDelivered
	wasNotDelivered
)

func newBatch(s *pathState) *batch {
	if s.passedOver() {
		return &batch{path: s, trial: true, messages: make([]sentMessage, 0, trialSize)}
	}
	return &batch{path: s, messages: make([]sentMessage, 0, batchSize)}
}

func (b *batch) full() bool { return len(b.messages) == cap(b.messages) }

func (b *batch) complete() bool { return b.delivered+b.failed == cap(b.messages) }

func (b *batch) add(a Attempt, handset string, clock time.Time) {
	b.messages = append(b.messages, sentMessage{attempt: a, handset: uint32(xxhash.Sum64String(handset))})
	b.lastSent = clock
}

func (b *batch) settle(a Attempt, delivered bool) {
	m := &b.messages[slices.IndexFunc(b.messages, func(m sentMessage) bool { return m.attempt == a && m.outcome == awaited })]
	if delivered {
		m.outcome = wasDelivered
		b.delivered++
	} else {
		m.outcome = wasNotDelivered
		b.failed++
	}
}

// shortfall says how far the batch is sure to stay below a number of deliveries, from zero to its size.
func (b *batch) shortfall(needed float64) float64 {
	atMost := float64(batchSize - b.failed)
	if b.overdue {
		atMost = float64(b.delivered)
	}
	shortfall := batchSize * (1 - atMost/needed)
	switch {
	case shortfall <= 0:
		return 0
	case b.hasManyFailedHandsets():
		return shortfall
	case atMost < minShare*batchSize:
		return shortfall * fewHandsetsWeight
	default:
		return 0
	}
}

func (b *batch) hasManyFailedHandsets() bool {
	handsets := make([]uint32, 0, batchSize)
	for _, m := range b.messages {
		if (m.outcome == wasNotDelivered || (m.outcome == awaited && b.overdue)) && !slices.Contains(handsets, m.handset) {
			handsets = append(handsets, m.handset)
		}
	}
	return len(handsets) >= fewHandsets
}
