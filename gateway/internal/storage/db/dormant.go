package db

import "github.com/smsgw/smsgw/correlate/timeline"

// lull keeps only the logs of messages that now just wait for a receipt, which takes a third of the memory.
func (m *memory) lull() {
	for _, r := range m.idle {
		if r.changedIn != 0 && r.Message != nil && r.State == timeline.Sent {
			dues := r.Dues()
			r.calm = dues == timeline.Dues{timeline.Timer: dues[timeline.Timer]} && dues[timeline.Timer] > r.changedAt.Add(2*Residence)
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
