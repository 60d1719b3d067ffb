package db

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index"
)

// Recent implements package local's Source. It must not be called in a transaction.
func (d *DB) Recent(q *index.Query) (ids []timeline.ID) {
	m := d.memory
	low, high := q.Range()
	to := m.shortHash(timeline.AddressKey(q.To))
	from := m.shortHash(timeline.AddressKey(q.From))
	account := m.shortHash(q.Account)
	reference := m.shortHash(q.Reference)
	d.mu.Lock()
	defer d.mu.Unlock()
	if q.CarrierID != "" {
		return m.aliases.appendTo(nil, m.hash(timeline.CarrierKey(q.CarrierID)))
	}
	for _, s := range m.summaries {
		switch {
		case s.id < max(low, 1) || s.id >= high,
			q.To != "" && s.to != to,
			q.From != "" && s.from != from,
			q.Account != "" && s.account != account,
			q.Reference != "" && s.reference != reference,
			q.State != 0 && s.state != q.State,
			q.ReplyTo != 0 && s.group != shortID(q.ReplyTo),
			q.Group != 0 && s.group != shortID(q.Group):
		default:
			ids = append(ids, s.id)
		}
	}
	return ids
}
