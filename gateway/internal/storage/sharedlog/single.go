package sharedlog

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

const trimEvery = time.Second

// SingleStream is the stream of a [Single].
const SingleStream = "SHARED"

// Single is the log of a gateway that is no cluster.
type Single struct {
	*Log
	applied atomic.Uint64
}

// OpenSingle finds the stream, or creates it.
func OpenSingle(ctx context.Context, js jetstream.JetStream) (*Single, error) {
	l, err := Open(ctx, js, Spec{Stream: SingleStream, Subject: "shared", Replicas: 1})
	if err != nil {
		return nil, err
	}
	return &Single{Log: l}, nil
}

// Applied is zero at a start. What the log still has is then applied again, which does no harm.
func (s *Single) Applied() uint64 { return s.applied.Load() }

// SetApplied lets the log drop the changes up to a position.
func (s *Single) SetApplied(position uint64) { s.applied.Store(position) }

// NotifyOthers has nobody to tell.
func (*Single) NotifyOthers(context.Context) {}

// TrimRegularly removes what has been applied, until ctx ends.
func (s *Single) TrimRegularly(ctx context.Context, log *slog.Logger) {
	var trimmed, failed uint64
	for sleep.For(ctx, trimEvery) {
		applied := s.Applied()
		if applied == trimmed {
			continue
		}
		if err := s.trim(ctx, applied); err == nil {
			trimmed = applied
		} else if applied != failed && ctx.Err() == nil {
			failed = applied
			log.Warn("the shared log keeps what has been applied until it can be trimmed", "error", err)
		}
	}
}

// trim removes the stream's files if that leaves it empty, as it does unless a change is being made.
func (s *Single) trim(ctx context.Context, through uint64) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := s.stream.Purge(ctx, jetstream.WithPurgeSequence(through+1)); err != nil {
		return fmt.Errorf("trimming the shared log: %w", err)
	}
	return nil
}
