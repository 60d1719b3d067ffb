package cluster

import (
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/smsgw/smsgw/gateway/internal/core/engine"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

const (
	// A journal reports this often while it uses a rate or protects an account that is sending, and otherwise at quietEvery.
	// Until they hear of it, the others may use the same again; they pay that back afterwards.
	reportEvery = 20 * time.Millisecond
	quietEvery  = 200 * time.Millisecond
)

func (h *hostedJournal) sendReports() {
	for last := (time.Time{}); sleep.For(h.ctx, reportEvery); {
		r := h.Engine().Report()
		if len(r.Accounts)+len(r.Carriers)+len(r.Deliveries) == 0 && r.Protection == nil && (len(r.Uses)+len(r.Wants) == 0 || time.Since(last) < quietEvery) {
			continue
		}
		last = time.Now()
		text, _ := json.Marshal(r)                                             // none of its types can fail
		_ = h.session.peerJS.Conn().Publish(h.session.subject("report"), text) // a lost one lets a rate overshoot for a moment
	}
}

func (n *Node) receiveReport(m *nats.Msg) {
	var r engine.Report
	if json.Unmarshal(m.Data, &r) != nil {
		return
	}
	for _, h := range n.hostedJournals() {
		h.Engine().Hear(r)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, w := range r.Wants {
		if w.Node == n.id {
			n.targeted[w.Carrier] = time.Now()
		}
	}
}
