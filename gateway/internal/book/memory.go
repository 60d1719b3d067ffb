package book

import (
	"cmp"
	"hash/maphash"

	"github.com/smsgw/smsgw/correlate/timeline"
)

// memory holds the messages that are ahead of the store, and finds them by what the store would.
type memory struct {
	seed      maphash.Seed
	records   map[timeline.ID]*Record
	summaries []summary        // one for each record, packed so that a search can scan them all
	vacant    []int            // the slots among them that have no record
	aliases   aliases          // by the hash of a carrier key or a handle
	byHandset [1 << 16]*Record // chains of outbound messages, by the hash of their recipient

	oldest, newest *Record // the changed ones
	changes, bytes int
	urgent         []*Record // to be stored with the open frame
	idle           []*Record // to be made dormant when it is sealed
	blanks         []*timeline.Message
}

type summary struct {
	id                                  timeline.ID
	to, from, account, group, reference uint32 // an inbound message has no group, and what it answers in that place
	state                               timeline.State
}

func (m *memory) hash(s string) uint64 { return maphash.String(m.seed, s) }

func (m *memory) hold(r *Record) {
	if r.slot != 0 {
		return
	}
	m.records[r.ID] = r
	if last := len(m.vacant) - 1; last >= 0 {
		r.slot, m.vacant = m.vacant[last], m.vacant[:last]
	} else {
		m.summaries = append(m.summaries, summary{})
		r.slot = len(m.summaries)
	}
	m.summaries[r.slot-1] = summary{
		id: r.ID, to: uint32(m.hash(r.To.Key())), from: uint32(m.hash(r.From.Key())),
		account: uint32(m.hash(r.Account)), group: uint32(cmp.Or(r.Group, r.ReplyTo) >> 12), reference: uint32(m.hash(r.ClientReference)),
	}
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
			m.aliases.add(m.hash(timeline.CarrierKey(id)), r.ID)
		}
	}
	if s := &m.summaries[r.slot-1]; e.Kind == timeline.KindRouted && r.Direction == timeline.Inbound {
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

// lull keeps only the logs of messages that now just wait for a receipt, which takes a third of the memory.
func (m *memory) lull() {
	for _, r := range m.idle {
		if r.changedIn != 0 && r.Message != nil && r.State == timeline.Sent {
			m.unfold(r)
		}
	}
	m.idle = emptied(m.idle)
}

// maxBlanks bounds the messages that wait to be used again.
const maxBlanks = 8192

// blank returns a message without events. Messages are the bulk of what is
// allocated, and one that has just been given up is still in the processor's cache.
func (m *memory) blank(id timeline.ID) *timeline.Message {
	last := len(m.blanks) - 1
	if last < 0 {
		return &timeline.Message{ID: id}
	}
	message := m.blanks[last]
	m.blanks[last], m.blanks, message.ID = nil, m.blanks[:last], id
	return message
}

// unfold leaves r with only its log.
func (m *memory) unfold(r *Record) {
	if r.final = r.State.Final(); len(m.blanks) < maxBlanks {
		*r.Message = timeline.Message{Attempts: emptied(r.Attempts), Notices: emptied(r.Notices)}
		m.blanks = append(m.blanks, r.Message)
	}
	r.Message = nil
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
	m.summaries[r.slot-1].id, m.vacant, r.slot = 0, append(m.vacant, r.slot), 0
	if len(m.records) == 0 {
		m.summaries, m.vacant = m.summaries[:0], m.vacant[:0]
	}
	for id := range r.CarrierIDs {
		m.aliases.remove(m.hash(timeline.CarrierKey(id)), r.ID)
	}
	for _, hash := range r.handles {
		m.aliases.remove(hash, r.ID)
	}
	m.unfold(r)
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
