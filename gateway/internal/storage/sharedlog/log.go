// Package sharedlog is the one ordered, synced log of the changes that hold for the whole gateway.
//
// It is a JetStream stream, each of whose messages is a JSON array of changes. A position is the
// sequence of a message. Any node may append, and every journal reads all of it. A cluster's
// log is compacted by key, so a new journal finds there all that is in force. That of a
// single gateway has no such reader, so it keeps only what its journal has yet to apply.
//
// A change is at most [MaxMessage] long as JSON; anything larger must be cut into several keys.
// A message that cannot be read is never skipped: its reader stops there, with an error.
package sharedlog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

const (
	// MaxMessage is half of what a NATS server takes by default.
	MaxMessage = 512 << 10
	// maxChanges bounds a message, and so the work of one transaction.
	maxChanges = 1000
	// requestTimeout bounds a request to NATS. One that is made during an election is never answered.
	requestTimeout = 3 * time.Second
)

// Spec names a log's stream.
type Spec struct {
	Stream, Subject string
	Replicas        int
}

// Log is safe for concurrent use.
type Log struct {
	// Acknowledged, if it is set before the first append, is told the last position each time that one is synced.
	Acknowledged func(position uint64)

	js     jetstream.JetStream
	stream jetstream.Stream
	spec   Spec

	mu      sync.Mutex
	written uint64 // the last position that this process has been acknowledged
}

// Open finds the stream, or creates it.
func Open(ctx context.Context, js jetstream.JetStream, spec Spec) (*Log, error) {
	stream, err := js.Stream(ctx, spec.Stream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, jetstream.StreamConfig{Name: spec.Stream, Subjects: []string{spec.Subject}, Replicas: spec.Replicas})
	}
	if err != nil {
		return nil, fmt.Errorf("opening the shared log: %w", err)
	}
	return &Log{js: js, stream: stream, spec: spec}, nil
}

// Append returns nil once the changes are synced. After an error some or all may be in the log, and they can be appended again.
func (l *Log) Append(ctx context.Context, changes []shared.Change) error {
	for len(changes) > 0 {
		data, taken, err := encodeSome(changes)
		if err != nil {
			return err
		}
		if err := l.publish(ctx, data); err != nil {
			return err
		}
		changes = changes[taken:]
	}
	return nil
}

// AppendAt writes the changes as one message, and only if the log ends at that position. Otherwise it returns [shared.ErrOvertaken].
func (l *Log) AppendAt(ctx context.Context, changes []shared.Change, position uint64) error {
	data, taken, err := encodeSome(changes)
	if err != nil || taken < len(changes) {
		return shared.ErrTooLarge
	}
	err = l.publish(ctx, data, jetstream.WithExpectLastSequence(position))
	if isConflict(err) {
		return shared.ErrOvertaken
	}
	return err
}

func (l *Log) publish(ctx context.Context, data []byte, options ...jetstream.PublishOpt) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	ack, err := l.js.Publish(ctx, l.spec.Subject, data, options...)
	if err != nil {
		return fmt.Errorf("writing to the shared log: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.written = max(l.written, ack.Sequence)
	if l.Acknowledged != nil {
		l.Acknowledged(l.written)
	}
	return nil
}

// encodeSome returns a message with as many of the first changes as fit, and their number.
func encodeSome(changes []shared.Change) (data []byte, taken int, err error) {
	for taken = min(len(changes), maxChanges); taken > 0; taken /= 2 {
		if data, err = json.Marshal(changes[:taken]); err != nil || len(data) <= MaxMessage {
			return data, taken, err
		}
	}
	return nil, 0, fmt.Errorf("a change of %d bytes is too large for the shared log, which takes up to %d", len(data), MaxMessage)
}

// A message is one of the stream's.
type message struct {
	position uint64
	changes  []shared.Change
	size     int
}

// decode refuses a field that it does not know, or a change of a later kind would pass for a hold.
func decode(data []byte) (changes []shared.Change, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&changes); err != nil {
		return nil, err
	} else if decoder.InputOffset() != int64(len(data)) {
		return nil, errors.New("something follows its end")
	}
	return changes, nil
}

// Read passes on the changes after a position, as far as they were written when it began. It does
// so about a message's worth at a time, each time with the position that they lead to.
func (l *Log) Read(ctx context.Context, after uint64, visit func(changes []shared.Change, position uint64) error) error {
	end, err := l.end(ctx, after)
	if err != nil {
		return err
	}
	var changes []shared.Change
	size, visited := 0, after
	reached, err := l.scan(ctx, after, end, func(m message) error {
		changes = append(changes, m.changes...)
		size += m.size
		if len(changes) < maxChanges && size < MaxMessage {
			return nil
		}
		full := changes
		changes, size, visited = nil, 0, m.position
		return visit(full, m.position)
	})
	if reached > visited { // also before a message that cannot be read
		err = errors.Join(err, visit(changes, reached))
	}
	return err
}

// end returns the last position. The caller knows that it is at least known.
func (l *Log) end(ctx context.Context, known uint64) (uint64, error) {
	l.mu.Lock()
	known = max(known, l.written)
	l.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := l.js.Stream(ctx, l.spec.Stream) // a handle of its own, because a handle's Info must not run beside its other methods
	if err != nil {
		return 0, fmt.Errorf("reading the shared log: %w", err)
	}
	end := stream.CachedInfo().State.LastSeq
	if end < known { // a server that was cut off answers from its own copy until it learns of the new leader
		return 0, fmt.Errorf("the shared log had %d messages, and the server that answered has %d; "+
			"if the stream %s was deleted, restore the nodes' backups into a new cluster", known, end, l.spec.Stream)
	}
	return end, nil
}

// scan passes on the messages after a position, up to end or, if compaction has
// moved the last ones, a little further. It returns the position that it has reached.
func (l *Log) scan(ctx context.Context, after, end uint64, visit func(message) error) (uint64, error) {
	for after < end {
		m, err := l.next(ctx, after)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return l.confirmGap(ctx, after, end)
		}
		if err == nil {
			err = visit(m)
		}
		if err != nil {
			return after, err
		}
		after = m.position
	}
	return after, nil
}

// confirmGap returns end, unless the server that has no further message is one that lags.
func (l *Log) confirmGap(ctx context.Context, after, end uint64) (uint64, error) {
	if _, err := l.end(ctx, end); err != nil {
		return after, err
	}
	return end, nil
}

// next returns the first message after a position.
func (l *Log) next(ctx context.Context, after uint64) (message, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stored, err := l.stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(l.spec.Subject))
	if err != nil {
		return message{}, fmt.Errorf("reading the shared log: %w", err)
	}
	changes, err := decode(stored.Data)
	if err != nil {
		return message{}, fmt.Errorf("message %d of the shared log is damaged, or of a later version: %w", stored.Sequence, err)
	}
	return message{position: stored.Sequence, changes: changes, size: len(stored.Data)}, nil
}
