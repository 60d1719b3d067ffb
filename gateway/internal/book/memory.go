package book

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// memory holds the messages that are ahead of the store, and finds them by what the store would.
type memory struct {
	seed      maphash.Seed
	records   map[timeline.ID]*Record
	summaries []summary                // one for each record, packed so that a search can scan them all
	aliases   map[uint64][]timeline.ID // by the hash of a carrier key or a handle
	byHandset [1 << 16]*Record         // chains of outbound messages, by the hash of their recipient

	oldest, newest *Record // the changed ones
	changes, bytes int
	urgent         []*Record // to be stored with the open frame
	idle           []*Record // to be made dormant when it is sealed
}

type summary struct {
	id                                  timeline.ID
	to, from, account, group, reference uint32 // an inbound message has no group, and what it answers in that place
	state                               timeline.State
}

// maxAliases bounds the messages in memory under one carrier id.
const maxAliases = 1024

func (m *memory) hash(s string) uint64 { return maphash.String(m.seed, s) }

func (m *memory) hold(r *Record) {
	if r.slot != 0 {
		return
	}
	m.records[r.ID] = r
	m.summaries = append(m.summaries, summary{
		id: r.ID, to: uint32(m.hash(r.To.Key())), from: uint32(m.hash(r.From.Key())),
		account: uint32(m.hash(r.Account)), group: uint32(cmp.Or(r.Group, r.ReplyTo) >> 12), reference: uint32(m.hash(r.ClientReference)),
	})
	r.slot = len(m.summaries)
	if r.Direction == timeline.Outbound {
		m.chain(r, &m.byHandset[uint16(m.summaries[r.slot-1].to)])
	}
}

// changed notes that e was added to r's log, which had that length, in that frame.
func (m *memory) changed(r *Record, e *timeline.Event, length int, frame uint64) {
	m.hold(r)
	m.summaries[r.slot-1].state = r.State
	if r.changedIn == 0 {
		r.changedAt, r.changedIn, r.older = e.At, frame, m.newest
		if m.newest != nil {
			m.newest.newer = r
		} else {
			m.oldest = r
		}
		m.newest, m.changes, length = r, m.changes+1, 0
	}
	m.bytes += len(r.log) - length

	for _, id := range [...]string{e.CarrierID, e.TextID} {
		if id != "" {
			m.alias(m.hash(timeline.CarrierKey(id)), r.ID)
		}
	}
	if s := &m.summaries[r.slot-1]; e.Kind == timeline.KindRouted && r.Direction == timeline.Inbound {
		s.account, s.group = uint32(m.hash(r.Account)), uint32(r.ReplyTo>>12)
	}
	if r.Events == 1 {
		for handle := range r.Handles {
			r.handles = append(r.handles, m.hash(handle))
			m.alias(m.hash(handle), r.ID)
		}
	}
}

// hurry has a changed record stored without waiting out its residence.
func (m *memory) hurry(r *Record) {
	if !r.urgent {
		r.urgent, m.urgent = true, append(m.urgent, r)
	}
}

// lull keeps only the logs of messages that now just wait for a receipt, which takes a third of the memory.
func (m *memory) lull() {
	for _, r := range m.idle {
		if r.changedIn != 0 && r.Message != nil && r.State == timeline.Sent {
			r.Message = nil
		}
	}
	clear(m.idle)
	m.idle = m.idle[:0]
}

// unchanged takes r out of the list of changed records.
func (m *memory) unchanged(r *Record) {
	if r.older != nil {
		r.older.newer = r.newer
	} else {
		m.oldest = r.newer
	}
	if r.newer != nil {
		r.newer.older = r.older
	} else {
		m.newest = r.older
	}
	r.older, r.newer, r.changedIn = nil, nil, 0
	m.changes, m.bytes = m.changes-1, m.bytes-len(r.log)
}

func (m *memory) drop(r *Record) {
	delete(m.records, r.ID)
	m.unchain(r)
	last := len(m.summaries) - 1
	if moved := m.summaries[last]; moved.id != r.ID {
		m.summaries[r.slot-1], m.records[moved.id].slot = moved, r.slot
	}
	m.summaries, r.slot = m.summaries[:last], 0
	for id := range r.CarrierIDs {
		m.unalias(m.hash(timeline.CarrierKey(id)), r.ID)
	}
	for _, hash := range r.handles {
		m.unalias(hash, r.ID)
	}
}

func (m *memory) alias(hash uint64, id timeline.ID) {
	if ids := m.aliases[hash]; !slices.Contains(ids, id) {
		m.aliases[hash] = append(ids[max(len(ids)+1-maxAliases, 0):], id)
	}
}

func (m *memory) unalias(hash uint64, id timeline.ID) {
	if ids := slices.DeleteFunc(m.aliases[hash], func(other timeline.ID) bool { return other == id }); len(ids) > 0 {
		m.aliases[hash] = ids
	} else {
		delete(m.aliases, hash)
	}
}

func (m *memory) chain(r *Record, head **Record) {
	if r.sibling = *head; r.sibling != nil {
		r.sibling.chained = &r.sibling
	}
	*head, r.chained = r, head
}

func (m *memory) unchain(r *Record) {
	if r.chained == nil {
		return
	}
	if *r.chained = r.sibling; r.sibling != nil {
		r.sibling.chained = r.chained
	}
	r.sibling, r.chained = nil, nil
}
