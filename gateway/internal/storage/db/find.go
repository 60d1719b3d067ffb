package db

import (
	"iter"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

// InMemory adds to ids the messages that got a part with this carrier key while they were in memory, and perhaps others.
func (b *Book) InMemory(ids []timeline.ID, carrierKey string) []timeline.ID {
	return b.memory.aliases.appendTo(ids, b.memory.hash(carrierKey))
}

// WithHandle yields the records that have a handle, newest first.
func (b *Book) WithHandle(handle string) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		ids, err := b.Store.Lookup().WithHandle(handle)
		b.fail(err)
		ids = b.memory.aliases.appendTo(ids, b.memory.hash(handle))
		slices.Sort(ids)
		for _, id := range slices.Backward(slices.Compact(ids)) {
			if r := b.Get(id); r != nil && slices.Contains(slices.Collect(r.Handles), handle) && !yield(r) {
				return
			}
		}
	}
}

// First returns the newest record that has a handle, or nil.
func (b *Book) First(handle string) *Record {
	for r := range b.WithHandle(handle) {
		return r
	}
	return nil
}

// SentTo yields the outbound messages among the newest limit to a handset, newest first.
func (b *Book) SentTo(handset string, limit int) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		var ids []timeline.ID
		m, hash := b.memory, uint32(b.memory.hash(handset))
		for s := range m.siblings.backward(m.byHandset[uint16(hash)]) {
			if len(ids) == limit {
				break
			} else if m.summaries[s].to == hash {
				ids = append(ids, m.summaries[s].id)
			}
		}
		slices.Sort(ids)
		for id, err := range local.Merge(ids, local.WithRecipient(b.Store.Reader(), handset)) {
			if b.fail(err); err != nil || limit == 0 {
				return
			}
			limit--
			if r := b.Get(id); r != nil && r.Direction == timeline.Outbound && r.To.Key() == handset && !yield(r) {
				return
			}
		}
	}
}

// Recent implements package local's Source. It takes the lock itself.
func (b *Book) Recent(q *index.Query) (ids []timeline.ID) {
	m := b.memory
	low, high := q.Range()
	to, from, account := uint32(m.hash(timeline.AddressKey(q.To))), uint32(m.hash(timeline.AddressKey(q.From))), uint32(m.hash(q.Account))
	reference := uint32(m.hash(q.Reference))
	b.Lock()
	defer b.Unlock()
	if q.CarrierID != "" {
		return b.InMemory(nil, timeline.CarrierKey(q.CarrierID))
	}
	for _, s := range m.summaries {
		if (q.To == "" || s.to == to) && (q.From == "" || s.from == from) && (q.Account == "" || s.account == account) &&
			(q.ReplyTo == 0 || s.group == uint32(q.ReplyTo>>12)) && (q.Reference == "" || s.reference == reference) &&
			(q.State == 0 || s.state == q.State) && (q.Group == 0 || s.group == uint32(q.Group>>12)) && s.id >= max(low, 1) && s.id < high {
			ids = append(ids, s.id)
		}
	}
	return ids
}
