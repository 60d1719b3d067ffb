package journal

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// readTimeout bounds one request. A server that has just died answers none.
const readTimeout = 2 * time.Second

// ErrGap reports that a store cannot be brought up to date from the journal.
var ErrGap = errors.New("the store and the journal are not from the same moment")

// A Visitor takes one frame.
type Visitor = func(sequence uint64, entries []Entry) error

// Read passes the frames from a sequence on to visit, as far as they were
// written when it began. It returns where to go on from, also with an error.
func (j *Journal) Read(ctx context.Context, from uint64, visit Visitor) (next uint64, err error) {
	ask, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	state, err := j.state(ask)
	if err != nil {
		return from, err
	}
	if j.last = state.LastSeq; from < max(state.FirstSeq, 1) || from > j.Next() {
		return from, fmt.Errorf("%w: the store needs frame %d, and the journal holds %d to %d", ErrGap, from, state.FirstSeq, j.last)
	}
	var frame joiner
	for sequence := from; sequence <= j.last; sequence++ {
		var entries []Entry
		message, err := j.get(ctx, sequence)
		if err == nil {
			entries, err = frame.add(sequence, message)
		}
		if err == nil && frame.whole {
			err = visit(frame.first, entries)
		}
		if err != nil {
			return from, fmt.Errorf("replaying frame %d of the journal: %w", sequence, err)
		}
		if frame.whole {
			from = sequence + 1
		}
	}
	return from, nil
}

// get allows for a replica that does not have the message yet.
func (j *Journal) get(ctx context.Context, sequence uint64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	for {
		stored, err := j.stream.GetMsg(ctx, sequence)
		if err == nil {
			return stored.Data, nil
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, err
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return nil, err
		}
	}
}

// Replay reads the journal to its end, and then begins a new epoch with an
// empty frame, which fences any earlier writer. What that one wrote first is read too.
func (j *Journal) Replay(ctx context.Context, from uint64, visit Visitor) (err error) {
	for {
		if from, err = j.Read(ctx, from, visit); err != nil {
			return err
		}
		j.epoch = j.Next()<<20 | rand.Uint64N(1<<20) // two that begin at once must not write the same frame
		try, cancel := context.WithTimeout(ctx, 5*readTimeout)
		err = j.Append(try, new(Frame))
		if cancel(); !errors.Is(err, ErrFenced) {
			return err
		}
	}
}
