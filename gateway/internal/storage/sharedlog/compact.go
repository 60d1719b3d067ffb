package sharedlog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

const (
	// Most messages have one change. Once so many are small they are joined, so that a new journal reads few.
	joinSmallFrom = 100
	// maxConflicts is how often in a row other writers may come first before a compaction gives up.
	maxConflicts = 100
)

// Compact erases the changes that later ones have replaced, and those that only remove something.
// A message cannot be edited, so what is still in force of one is appended again before it is erased.
// It may run beside appends and reads, and may be cut off at any point. It takes about 60 bytes for each key.
//
// appliedByAll returns the position that every journal has reached, of all that are reading the log when
// it is called. Nothing after that is touched. A removal is erased only by a later compaction than the change that
// it removed, so a new journal that has read that change holds the position back until it has the removal too.
func (l *Log) Compact(ctx context.Context, appliedByAll func(context.Context) (uint64, error)) error {
	c := &compaction{log: l, keys: make(map[keyDigest]span)}
	if err := c.extend(ctx); err != nil || (c.obsolete == 0 && c.small < joinSmallFrom) {
		return err
	}
	applied, err := appliedByAll(ctx)
	if err != nil {
		return err
	}
	end, joins := min(applied, c.end), c.small >= joinSmallFrom
	var group []message
	changes, size := 0, 0
	_, err = l.scan(ctx, 0, end, func(m message) error {
		replaces := len(c.inForce(m)) < len(m.changes) || (joins && m.small())
		if m.position > end || !replaces {
			return nil
		}
		group = append(group, m)
		changes += len(m.changes)
		size += m.size
		if changes < maxChanges && size < MaxMessage {
			return nil
		}
		full := group
		group, changes, size = nil, 0, 0
		return c.replace(ctx, full)
	})
	if err != nil {
		return err
	}
	return c.replace(ctx, group)
}

func (m message) small() bool { return len(m.changes) < maxChanges/4 && m.size < MaxMessage/4 }

// A compaction knows where the changes of each key are, up to its end.
type compaction struct {
	log  *Log
	end  uint64
	keys map[keyDigest]span

	obsolete int // changes that are replaced, or are removals
	small    int // messages
}

type keyDigest [16]byte

func digestOf(k shared.Key) keyDigest {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", k.Kind, k.Subject, k.Item))
	return keyDigest(sum[:len(keyDigest{})])
}

// A span is the positions of the first and the last message with a key.
type span struct{ first, last uint64 }

// extend reads what has been appended since it was last called.
func (c *compaction) extend(ctx context.Context) error {
	end, err := c.log.end(ctx, c.end)
	if err != nil {
		return err
	}
	c.end, err = c.log.scan(ctx, c.end, end, func(m message) error {
		if m.small() {
			c.small++
		}
		for _, change := range m.changes {
			key := digestOf(change.Key())
			s, seen := c.keys[key]
			if seen || change.Removes() {
				c.obsolete++
			}
			if !seen {
				s.first = m.position
			}
			s.last = m.position
			c.keys[key] = s
		}
		return nil
	})
	return err
}

// inForce returns the changes of a message that must stay in the log.
func (c *compaction) inForce(m message) []shared.Change {
	return slices.DeleteFunc(shared.Latest(m.changes), func(change shared.Change) bool {
		s := c.keys[digestOf(change.Key())]
		return s.last != m.position || (change.Removes() && s.first == m.position)
	})
}

// replace appends what is in force of some messages, and then erases them.
func (c *compaction) replace(ctx context.Context, messages []message) error {
	if err := c.appendInForce(ctx, messages); err != nil {
		return err
	}
	for _, m := range messages {
		if err := c.log.erase(ctx, m.position); err != nil {
			return err
		}
	}
	return nil
}

// appendInForce writes only if the log still ends where it was read, or it could undo a change that has just been made.
// What it has written then counts as the later change of its keys, so each round leaves less.
func (c *compaction) appendInForce(ctx context.Context, messages []message) error {
	for conflicts := 0; ; {
		var changes []shared.Change
		for _, m := range messages {
			changes = append(changes, c.inForce(m)...)
		}
		if len(changes) == 0 {
			return nil
		}
		data, _, err := encodeSome(changes)
		if err != nil {
			return err
		}
		err = c.log.publish(ctx, data, jetstream.WithExpectLastSequence(c.end))
		switch {
		case err == nil:
			conflicts = 0
		case isConflict(err) && conflicts < maxConflicts:
			conflicts++
		default:
			return err
		}
		if err := c.extend(ctx); err != nil {
			return err
		}
	}
}

func isConflict(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// erase overwrites a message in the servers' files. A plain deletion would leave its numbers there.
func (l *Log) erase(ctx context.Context, position uint64) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := l.stream.SecureDeleteMsg(ctx, position); err != nil {
		return fmt.Errorf("erasing message %d of the shared log: %w", position, err)
	}
	return nil
}
