// Package journal is the gateway's one durable write: a JetStream stream of
// frames, each holding many events and costing one sync.
//
// A journal has one writer. Each frame is published with the sequence that it
// must follow, so a second writer is found out at once and a retry cannot store
// a frame twice. In a cluster the stream is replicated, and other nodes read it.
package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// headroom is what a server's max_payload must leave for a message's headers.
const headroom = 4 << 10

// repeatAfter is longer than a handover between two leaders, and than all but the slowest syncs.
const repeatAfter = 400 * time.Millisecond

// ErrFenced reports that another writer has taken the journal over.
var ErrFenced = errors.New("another process writes to the journal")

// ErrUnwritten is in the error of a write that may succeed if it is tried again.
var ErrUnwritten = errors.New("writing to the journal")

// Spec names a journal's stream.
type Spec struct {
	Stream, Subject string
	Replicas        int
}

// Single is the journal of a gateway that is no cluster.
func Single() Spec { return Spec{"JOURNAL_1", "journal.1", 1} }

// Journal is one end of the stream. Trim may run beside the other methods.
type Journal struct {
	// Acknowledged, if it is set, is told each sequence as soon as it is on the disk.
	Acknowledged func(sequence uint64)

	js      jetstream.JetStream
	stream  jetstream.Stream
	subject string
	piece   int // the most of a frame that one message holds

	last  uint64
	epoch uint64
	sent  int // how much of the frame that is being appended is stored
}

// Open finds the stream. If there is none and begin is not zero, it creates one
// whose first frame will have that sequence.
func Open(ctx context.Context, js jetstream.JetStream, spec Spec, begin uint64) (*Journal, error) {
	stream, err := js.Stream(ctx, spec.Stream)
	if errors.Is(err, jetstream.ErrStreamNotFound) && begin != 0 {
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{
			Name: spec.Stream, Subjects: []string{spec.Subject}, FirstSeq: begin, Replicas: spec.Replicas,
			Storage: jetstream.FileStorage, Discard: jetstream.DiscardNew, AllowDirect: true,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("opening the journal: %w", err)
	}
	piece := int(js.Conn().MaxPayload()) - headroom
	if spec.Replicas > 1 {
		piece = min(piece, 2<<20) // a larger one would hold up the replicas' heartbeats
	}
	return &Journal{js: js, stream: stream, subject: spec.Subject, piece: piece, last: stream.CachedInfo().State.LastSeq}, nil
}

// Next returns the sequence that the next frame will get.
func (j *Journal) Next() uint64 { return j.last + 1 }

// Span returns how many sequences a frame takes: one, unless it is too large for a message.
func (j *Journal) Span(f *Frame) uint64 { return uint64(1 + max(f.Size()-headerLength-1, 0)/j.piece) }

// Append returns nil once the frame is on the disk. After any error but
// [ErrFenced], the same frame must be appended again before any other.
func (j *Journal) Append(ctx context.Context, f *Frame) error {
	for {
		message, end := f.piece(j.epoch, j.sent, j.piece)
		if err := j.publish(ctx, message); err != nil {
			return err
		}
		j.last++
		j.sent = end
		if j.Acknowledged != nil {
			j.Acknowledged(j.last)
		}
		if end == 0 {
			return nil
		}
	}
}

// publish sends a message again beside a try that goes unanswered, as one does that
// reaches a leader who is stepping down. The first try may only be slow, so it goes on.
func (j *Journal) publish(ctx context.Context, message []byte) error {
	if j.stream.CachedInfo().Config.Replicas <= 1 {
		return j.try(ctx, message)
	}
	ctx, cancel := context.WithCancel(ctx)
	repeated := make(chan bool, 1)
	repeat := time.AfterFunc(repeatAfter, func() {
		stored := j.try(ctx, message) == nil
		repeated <- stored
		if stored {
			cancel()
		}
	})
	err := j.try(ctx, message)
	cancel()
	if !repeat.Stop() && <-repeated {
		return nil
	}
	return err
}

func (j *Journal) try(ctx context.Context, message []byte) error {
	_, err := j.js.Publish(ctx, j.subject, message, jetstream.WithExpectLastSequence(j.last))
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
		err = j.compare(ctx, message)
	}
	if err != nil && !errors.Is(err, ErrFenced) {
		return fmt.Errorf("%w: %w", ErrUnwritten, err)
	}
	return err
}

// compare returns nil if what is in the way is this very message, from a try whose answer was lost.
func (j *Journal) compare(ctx context.Context, message []byte) error {
	stored, err := j.stream.GetMsg(ctx, j.Next())
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		// It may not be replicated yet. Only one that is trimmed is surely another's.
		if state, stateErr := j.state(ctx); stateErr == nil && state.FirstSeq > j.Next() {
			return ErrFenced
		}
	}
	if err == nil && !bytes.Equal(stored.Data, message) {
		return ErrFenced
	}
	return err
}

// state asks through a handle of its own, because a handle's Info must not run beside its other methods.
func (j *Journal) state(ctx context.Context) (jetstream.StreamState, error) {
	stream, err := j.js.Stream(ctx, j.stream.CachedInfo().Config.Name)
	if err != nil {
		return jetstream.StreamState{}, fmt.Errorf("asking for the journal's state: %w", err)
	}
	return stream.CachedInfo().State, nil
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
