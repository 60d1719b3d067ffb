package journal

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/synadia-io/orbit.go/jetstreamext"
)

const (
	// readTimeout bounds one request. A server that has just died answers none.
	readTimeout = 2 * time.Second
	// One request asks for this much.
	fetchMessages = 256
	fetchBytes    = 4 << 20
)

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
	if from > state.LastSeq+1 && j.stream.CachedInfo().Config.Replicas > 1 {
		// A server that was cut off answers from its own copy until it learns of the new leader.
		return from, fmt.Errorf("the store needs frame %d, and the server that answered has the journal only up to %d", from, state.LastSeq)
	}
	j.last = state.LastSeq
	if from < max(state.FirstSeq, 1) || from > j.Next() {
		return from, fmt.Errorf("%w: the store needs frame %d, and the journal holds %d to %d", ErrGap, from, state.FirstSeq, j.last)
	}
	var frame joiner
	for sequence := from; sequence <= j.last; {
		messages, err := j.fetch(ctx, sequence)
		for i := 0; err == nil && i < len(messages); i++ {
			var entries []Entry
			if entries, err = frame.add(sequence, messages[i]); err == nil && frame.complete {
				err = visit(frame.first, entries)
			}
			if err == nil {
				sequence++
				if frame.complete {
					from = sequence
				}
			}
		}
		if err != nil {
			return from, fmt.Errorf("replaying frame %d of the journal: %w", sequence, err)
		}
	}
	return from, nil
}

// fetch returns some of the messages from a sequence on, and allows for a replica that does not have them yet.
func (j *Journal) fetch(ctx context.Context, from uint64) (messages [][]byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		batch, err := jetstreamext.GetBatch(ctx, j.js, j.stream.CachedInfo().Config.Name, int(min(j.Next()-from, fetchMessages)),
			jetstreamext.GetBatchSeq(from), jetstreamext.GetBatchMaxBytes(fetchBytes))
		if err != nil {
			return nil, err
		}
		for m, err := range batch {
			if err != nil || m.Sequence != from+uint64(len(messages)) {
				break
			}
			messages = append(messages, m.Data)
		}
		if len(messages) > 0 {
			return messages, nil
		}
	}
	return nil, fmt.Errorf("no server has it: %w", ctx.Err())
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
		cancel()
		if !errors.Is(err, ErrFenced) {
			return err
		}
	}
}
