package db

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// maxResident bounds the changed messages in memory, and maxResidentBytes their logs.
const (
	maxResident      = 160_000
	maxResidentBytes = 96 << 20
)

// memory holds the messages that are ahead of the store, and finds them by what the store would.
type memory struct {
	seed      maphash.Seed
	records   map[timeline.ID]*Record
	summaries []summary // by slot, packed so that a search can scan them all
	vacant    []slot
	aliases   aliases // by the hash of a carrier key or a handle

	siblings  rings         // a ring of outbound messages for each of byHandset
	byHandset [1 << 16]slot // by the hash of the recipient

	ages           rings // one ring, of the changed records in the order of their first change
	eldest         slot
	changes, bytes int

	urgent   []*Record // to be stored with the open frame
	justSent []*Record // to be made compact when it is sealed

	// Copies of stored messages near the front of a queue; nil for one that is gone. None is among records.
	readAhead      map[timeline.ID]*Record
	readAheadBytes int
}

func newMemory() *memory {
	m := &memory{
		seed: maphash.MakeSeed(), aliases: newAliases(),
		records: make(map[timeline.ID]*Record), readAhead: make(map[timeline.ID]*Record),
	}
	m.newSlot() // zero
	return m
}

type summary struct {
	id                                  timeline.ID
	to, from, account, group, reference uint32 // an inbound message has no group, and what it answers in that place
	state                               timeline.State
}

func (m *memory) hash(s string) uint64 { return maphash.String(m.seed, s) }

func (m *memory) shortHash(s string) uint32 { return uint32(m.hash(s)) }

// shortID is the part of an id that differs most, which is that above its journal's number.
func shortID(id timeline.ID) uint32 { return uint32(id >> 12) }

func (m *memory) newSlot() slot {
	if last := len(m.vacant) - 1; last >= 0 {
		s := m.vacant[last]
		m.vacant = m.vacant[:last]
		return s
	}
	m.summaries = append(m.summaries, summary{})
	m.siblings = append(m.siblings, neighbours{})
	m.ages = append(m.ages, neighbours{})
	return slot(len(m.summaries) - 1)
}

// oldest returns the record whose change has waited longest to be stored, or nil.
func (m *memory) oldest() *Record { return m.records[m.summaries[m.eldest].id] }

func (m *memory) overfull() bool { return m.changes > maxResident || m.bytes > maxResidentBytes }

// handsetOf returns the ring that an outbound message is in.
func (m *memory) handsetOf(r *Record) *slot { return &m.byHandset[uint16(m.summaries[r.slot].to)] }

// sentTo returns up to limit messages that may have gone to a handset, in order of id.
func (m *memory) sentTo(handset string, limit int) (ids []timeline.ID) {
	hash := m.shortHash(handset)
	for s := range m.siblings.backward(m.byHandset[uint16(hash)]) {
		if len(ids) == limit {
			break
		}
		if m.summaries[s].to == hash {
			ids = append(ids, m.summaries[s].id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (m *memory) hold(r *Record) {
	if r.slot != 0 {
		return
	}
	m.dropReadAhead(r.ID)
	m.records[r.ID] = r
	r.slot = m.newSlot()
	m.summaries[r.slot] = summary{
		id: r.ID, to: m.shortHash(r.To.Key()), from: m.shortHash(r.From.Key()), account: m.shortHash(r.Account),
		group: shortID(cmp.Or(r.Group, r.ReplyTo)), reference: m.shortHash(r.ClientReference),
	}
	if r.Direction == timeline.Outbound {
		m.siblings.add(m.handsetOf(r), r.slot)
	}
}

// changed notes that e has added so many bytes to r's log, in that frame.
func (m *memory) changed(r *Record, e *timeline.Event, added int, frame uint64) {
	m.hold(r)
	s := &m.summaries[r.slot]
	s.state = r.State
	if r.changedIn == 0 {
		m.ages.add(&m.eldest, r.slot)
		r.changedAt, r.changedIn = e.At, frame
		m.changes++
		added = len(r.log)
	}
	m.bytes += added

	for _, id := range [...]string{e.CarrierID, e.TextID} {
		if id != "" {
			m.aliases.add(m.hash(timeline.CarrierKey(id)), r.ID)
		}
	}
	if e.Kind == timeline.KindRouted && r.Direction == timeline.Inbound {
		s.account = m.shortHash(r.Account)
		s.group = shortID(r.ReplyTo)
	}
	if r.Events == 1 {
		for handle := range r.Handles {
			r.handles = append(r.handles, m.hash(handle))
			m.aliases.add(m.hash(handle), r.ID)
		}
	}
}

// hurry has a changed record stored without waiting out its residence.
func (m *memory) hurry(r *Record) {
	if !r.urgent {
		r.urgent = true
		m.urgent = append(m.urgent, r)
	}
}

// unchanged takes r out of the list of changed records.
func (m *memory) unchanged(r *Record) {
	m.ages.remove(&m.eldest, r.slot)
	r.changedIn = 0
	m.changes--
	m.bytes -= len(r.log)
}

// release ends one hold on r, and lets go of it if that was the last and the store has all of it.
func (m *memory) release(r *Record) {
	r.holds--
	if r.holds > 0 || r.changedIn != 0 {
		return
	}
	delete(m.records, r.ID)
	if r.Direction == timeline.Outbound {
		m.siblings.remove(m.handsetOf(r), r.slot)
	}
	m.summaries[r.slot].id = 0
	m.vacant = append(m.vacant, r.slot)
	r.slot = 0
	if len(m.records) == 0 {
		m.summaries, m.siblings, m.ages = m.summaries[:1], m.siblings[:1], m.ages[:1]
		m.vacant = m.vacant[:0]
	}
	for id := range r.CarrierIDs {
		m.aliases.remove(m.hash(timeline.CarrierKey(id)), r.ID)
	}
	for _, hash := range r.handles {
		m.aliases.remove(hash, r.ID)
	}
	r.compact()
}
