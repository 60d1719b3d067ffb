// Package journal is the gateway's one durable write: a JetStream stream of
// frames, each holding many events and costing one sync.
//
// A journal has one writer. Each frame is published with the sequence that it
// must follow, so a second writer is found out at once and a retry cannot store
// a frame twice.
package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// Number names the journal in the ids of its messages.
const Number = 1

const (
	streamName = "JOURNAL_1"
	subject    = "journal.1"
)

// ErrFenced reports that another writer has taken the journal over.
var ErrFenced = errors.New("another process writes to the journal")

// Journal is the writer's end of the stream. Trim may run beside the other methods.
type Journal struct {
	js          jetstream.JetStream
	stream      jetstream.Stream
	first, last uint64
	epoch       uint64
}

// Open finds the stream. If there is none and begin is not zero, it creates one
// whose first frame will have that sequence.
func Open(ctx context.Context, js jetstream.JetStream, begin uint64) (*Journal, error) {
	stream, err := js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) && begin != 0 {
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name: streamName, Subjects: []string{subject}, FirstSeq: begin,
			Storage: jetstream.FileStorage, Discard: jetstream.DiscardNew, AllowDirect: true,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("opening the journal: %w", err)
	}
	state := stream.CachedInfo().State
	return &Journal{js: js, stream: stream, first: max(state.FirstSeq, 1), last: state.LastSeq}, nil
}

// Next returns the sequence that the next frame will get.
func (j *Journal) Next() uint64 { return j.last + 1 }

// Replay passes each frame from that sequence on to apply, and then begins a new
// epoch with an empty frame, which fences any earlier writer.
func (j *Journal) Replay(ctx context.Context, from uint64, apply func(sequence uint64, entries []Entry) error) error {
	if from < j.first || from > j.Next() {
		return fmt.Errorf("the store needs the journal from frame %d, but the journal holds %d to %d; "+
			"they are not from the same moment, so restore a backup", from, j.first, j.last)
	}
	for sequence := from; sequence <= j.last; sequence++ {
		var entries []Entry
		stored, err := j.stream.GetMsg(ctx, sequence)
		if err == nil {
			entries, err = parse(stored.Data)
		}
		if err == nil {
			err = apply(sequence, entries)
		}
		if err != nil {
			return fmt.Errorf("replaying frame %d of the journal: %w", sequence, err)
		}
	}
	j.epoch = j.Next()
	return j.Append(ctx, new(Frame))
}

// Append returns nil once the frame is on the disk. After any error but
// [ErrFenced], the same frame must be appended again before any other.
func (j *Journal) Append(ctx context.Context, f *Frame) error {
	frame := f.seal(j.epoch)
	_, err := j.js.Publish(ctx, subject, frame, jetstream.WithExpectLastSequence(j.last))
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
		// What is in the way may be this very frame, from a try whose answer was lost.
		var stored *jetstream.RawStreamMsg
		stored, err = j.stream.GetMsg(ctx, j.Next())
		if errors.Is(err, jetstream.ErrMsgNotFound) || (err == nil && !bytes.Equal(stored.Data, frame)) {
			return ErrFenced
		}
	}
	if err != nil {
		return fmt.Errorf("writing to the journal: %w", err)
	}
	j.last++
	return nil
}

// Trim removes the frames before a sequence, but for one. A stream that is never
// empty does not depend on side files to remember its last sequence.
func (j *Journal) Trim(ctx context.Context, before uint64) error {
	if before <= 2 {
		return nil
	}
	if err := j.stream.Purge(ctx, jetstream.WithPurgeSequence(before-1)); err != nil {
		return fmt.Errorf("trimming the journal: %w", err)
	}
	return nil
}
