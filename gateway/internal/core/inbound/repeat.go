package inbound

import (
	"bytes"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// A supplier repeats a callback whose answer it has not seen. Where it gives a handset's message an id, the repeat is recognised by that.

// idsFrom is the first format that keeps those ids.
const idsFrom = 2

// PrefetchEarlier makes the reads of [Earlier] ahead of its transaction.
func PrefetchEarlier(p *db.Prefetch, d *link.Delivery) {
	if d.ID != "" {
		for _, id := range p.StoredWithCarrierKey(timeline.CarrierKey(d.ID)) {
			p.Load(id)
		}
	}
}

// Earlier returns the message that already has what a delivery brings, or zero.
func Earlier(tx *db.Tx, d *link.Delivery) timeline.ID {
	if d.ID == "" {
		return 0
	}
	key := timeline.CarrierKey(d.ID)
	for _, id := range slices.Concat(tx.InMemoryWithCarrierKey(nil, key), tx.StoredWithCarrierKey(key)) {
		if r := tx.Message(id); r != nil && repeats(d, r.Message) {
			return id
		}
	}
	return 0
}

// repeats compares more than the id, since a supplier that reuses one must not make us drop a message.
func repeats(d *link.Delivery, m *timeline.Message) bool {
	if m.Direction != timeline.Inbound || m.Carrier() != d.Carrier || m.From.Key() != d.Message.From.Key() || m.Total != d.Message.Total {
		return false
	}
	id, content := m.Origin.CarrierID, m.Content
	if m.Segments != nil {
		segment := m.Segments[d.Message.Seq-1]
		id, content = segment.CarrierID, segment.Content
	}
	return id == d.ID && (m.Redacted || bytes.Equal(content.Data, d.Message.Content.Data))
}
