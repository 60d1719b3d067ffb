package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

// Batch is a set of changes that is stored whole or not at all. The zero value is empty.
type Batch struct {
	Mark Mark

	keys    []byte // all of them, end to end
	ops     []op
	changed []timeline.ID
	counts  Counts
	usage   map[UsageKey]*Usage
	recent  [2]row // of those, to save hashing their names for each event
	scratch [512]byte
	old     timeline.Message // as the store has the one that is being put
}

type op struct {
	family     [2]byte // the first octets of its key
	remove     bool
	start, end int32 // in Batch.keys
	value      []byte
}

func (b *Batch) key(o op) []byte { return b.keys[o.start:o.end] }

func (b *Batch) add(key, value []byte, remove bool) {
	b.ops = append(b.ops, op{[2]byte(key), remove, int32(len(b.keys)), int32(len(b.keys) + len(key)), value})
	b.keys = append(b.keys, key...)
}

// derive adds or removes every key that follows from m's state.
func (b *Batch) derive(m *timeline.Message, remove bool) {
	derivedKeys(m, b.scratch[:0], func(key []byte) { b.add(key, nil, remove) })
}

// derivedKeys passes m's search keys and its places in lanes to add, which must not keep them. scratch is reused for them.
func derivedKeys(m *timeline.Message, scratch []byte, add func(key []byte)) {
	local.Keys(m, scratch, add)
	for task, due := range m.Dues() {
		if due != 0 {
			add(appendPlace(appendLane(scratch[:0], m.Lane(timeline.Task(task))), Place{Due: due, ID: m.ID}))
		}
	}
}

// Put stores m, whose events are log, of which the store has the first stored
// bytes already. The batch keeps log until it is committed.
func (b *Batch) Put(m *timeline.Message, log []byte, stored int) error {
	first, contribution := len(b.ops), Contribution{}
	if stored > 0 {
		old := &b.old
		*old = timeline.Message{ID: m.ID, Attempts: old.Attempts[:0], Notices: old.Notices[:0]}
		if err := old.Fold(log[:stored]); err != nil {
			return fmt.Errorf("message %v: %w", m.ID, err)
		}
		b.derive(old, true)
		contribution = ContributionOf(old)
	}
	removals := len(b.ops)
	b.derive(m, false)
	b.counts.Move(contribution, ContributionOf(m))
	if removals > first {
		b.cancelOut(first, removals)
	}
	b.add(local.RecordKey(b.scratch[:0], m.ID), log, false)
	b.changed = append(b.changed, m.ID)
	return nil
}

// cancelOut drops the keys that are removed in ops[first:middle] and set again after that.
func (b *Batch) cancelOut(first, middle int) {
	kept := first
	for _, removal := range b.ops[first:middle] {
		i := slices.IndexFunc(b.ops[middle:], func(o op) bool { return bytes.Equal(b.key(o), b.key(removal)) })
		if i >= 0 {
			b.ops = slices.Delete(b.ops, middle+i, middle+i+1)
		} else {
			b.ops[kept], kept = removal, kept+1
		}
	}
	b.ops = slices.Delete(b.ops, kept, middle)
}

// Delete removes a message that is stored as m.
func (b *Batch) Delete(m *timeline.Message) {
	b.derive(m, true)
	b.counts.Move(ContributionOf(m), ContributionOf(m).Removed())
	b.add(local.RecordKey(b.scratch[:0], m.ID), nil, true)
}

// Commit applies the batch and leaves it empty. It is visible at once, and durable after the next flush.
func (s *Store) Commit(b *Batch) error {
	for counter, delta := range b.counts {
		if delta != 0 {
			s.counts[counter] += delta
			b.add(counter.key(), binary.AppendVarint(nil, s.counts[counter]), false)
		}
	}
	if err := s.addUsage(b); err != nil {
		return err
	}
	if s.exporting && len(b.changed) > 0 {
		b.add(changeKey(s.nextChange()), encodeIDs(b.changed), false)
	}
	mark, err := binary.Append(nil, binary.BigEndian, b.Mark)
	if err != nil {
		return err
	}
	b.add([]byte(markKey), mark, false)

	batch := s.db.NewBatch()
	families := b.families()
	if err := errors.Join(b.writeTo(batch, families), s.endMarkers.addTo(batch, families)); err != nil {
		return err
	}
	if err := batch.Commit(pebble.NoSync); err != nil {
		return fmt.Errorf("writing to the store: %w", err)
	}
	s.lookup.reset()
	if err := s.coverTombstones(b); err != nil {
		return err
	}
	clear(b.ops)
	clear(b.counts)
	b.keys, b.ops, b.changed = b.keys[:0], b.ops[:0], b.changed[:0]
	return batch.Close()
}

func (b *Batch) families() [][2]byte {
	families := make([][2]byte, 0, 32)
	for i := range b.ops {
		if family := b.ops[i].family; !slices.Contains(families, family) {
			families = append(families, family)
		}
	}
	return families
}

// writeTo keeps each family's keys together. Most families ascend with the messages'
// ids, and then each insertion into the memtable starts from the one before.
func (b *Batch) writeTo(batch *pebble.Batch, families [][2]byte) (err error) {
	for _, family := range families {
		for i := 0; i < len(b.ops) && err == nil; i++ {
			switch o := &b.ops[i]; {
			case o.family != family:
			case o.remove:
				err = batch.Delete(b.key(*o), nil)
			default:
				err = batch.Set(b.key(*o), o.value, nil)
			}
		}
	}
	return err
}
