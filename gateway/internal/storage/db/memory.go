package db

import (
	"cmp"
	"hash/maphash"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// memory holds the messages that are ahead of the store, and finds them by what the store would.
type memory struct {
	seed      maphash.Seed
	records   map[timeline.ID]*Record
	summaries []summary // by slot, packed so that a search can scan them all
	vacant    []slot
	aliases   aliases // by the hash of a carrier key or a handle

	siblings  links         // a ring of outbound messages for each of byHandset
	byHandset [1 << 16]slot // by the hash of the recipient

	ages           links // one ring, of the changed records in the order of their first change
	eldest         slot
	changes, bytes int

	urgent []*Record // to be stored with the open frame
	idle   []*Record // to be made dormant when it is sealed
	blanks []*timeline.Message
}

func newMemory() *memory {
	m := &memory{seed: maphash.MakeSeed(), records: make(map[timeline.ID]*Record), aliases: newAliases()}
	m.newSlot() // zero
	return m
}

type summary struct {
	id                                  timeline.ID
	to, from, account, group, reference uint32 // an inbound message has no group, and what it answers in that place
	state                               timeline.State
}

func (m *memory) hash(s string) uint64 { return maphash.String(m.seed, s) }

func (m *memory) newSlot() (s slot) {
	if last := len(m.vacant) - 1; last >= 0 {
		s, m.vacant = m.vacant[last], m.vacant[:last]
		return s
	}
	m.summaries, m.siblings, m.ages = append(m.summaries, summary{}), append(m.siblings, link{}), append(m.ages, link{})
	return slot(len(m.summaries) - 1)
}

// oldest returns the record whose change has waited longest to be stored, or nil.
func (m *memory) oldest() *Record { return m.records[m.summaries[m.eldest].id] }

func (m *memory) overfull() bool { return m.changes > maxResident || m.bytes > maxResidentBytes }

// handsetOf returns the ring that an outbound message is in.
func (m *memory) handsetOf(r *Record) *slot { return &m.byHandset[uint16(m.summaries[r.slot].to)] }

func (m *memory) hold(r *Record) {
	if r.slot != 0 {
		return
	}
	m.records[r.ID] = r
	r.slot = m.newSlot()
	m.summaries[r.slot] = summary{
		id: r.ID, to: uint32(m.hash(r.To.Key())), from: uint32(m.hash(r.From.Key())),
		account: uint32(m.hash(r.Account)), group: uint32(cmp.Or(r.Group, r.ReplyTo) >> 12), reference: uint32(m.hash(r.ClientReference)),
	}
	if r.Direction == timeline.Outbound {
		m.siblings.add(m.handsetOf(r), r.slot)
	}
}

// changed notes that e was added to r's log, which had that length, in that frame.
func (m *memory) changed(r *Record, e *timeline.Event, length int, frame uint64) {
	m.hold(r)
	m.summaries[r.slot].state = r.State
	if r.changedIn == 0 {
		m.ages.add(&m.eldest, r.slot)
		r.changedAt, r.changedIn, m.changes, length = e.At, frame, m.changes+1, 0
	}
	m.bytes += len(r.log) - length

	for _, id := range [...]string{e.CarrierID, e.TextID} {
		if id != "" {
			m.aliases.add(m.hash(timeline.CarrierKey(id)), r.ID)
		}
	}
	if s := &m.summaries[r.slot]; e.Kind == timeline.KindRouted && r.Direction == timeline.Inbound {
		s.account, s.group = uint32(m.hash(r.Account)), uint32(r.ReplyTo>>12)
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
		r.urgent, m.urgent = true, append(m.urgent, r)
	}
}

// unchanged takes r out of the list of changed records.
func (m *memory) unchanged(r *Record) {
	m.ages.remove(&m.eldest, r.slot)
	r.changedIn = 0
	m.changes, m.bytes = m.changes-1, m.bytes-len(r.log)
}

// release ends one hold on r, and lets go of it if that was the last and the store has all of it.
func (m *memory) release(r *Record) {
	if r.holds--; r.holds > 0 || r.changedIn != 0 {
		return
	}
	delete(m.records, r.ID)
	if r.Direction == timeline.Outbound {
		m.siblings.remove(m.handsetOf(r), r.slot)
	}
	m.summaries[r.slot].id, m.vacant, r.slot = 0, append(m.vacant, r.slot), 0
	if len(m.records) == 0 {
		m.summaries, m.siblings, m.ages, m.vacant = m.summaries[:1], m.siblings[:1], m.ages[:1], m.vacant[:0]
	}
	for id := range r.CarrierIDs {
		m.aliases.remove(m.hash(timeline.CarrierKey(id)), r.ID)
	}
	for _, hash := range r.handles {
		m.aliases.remove(hash, r.ID)
	}
	m.unfold(r)
}
