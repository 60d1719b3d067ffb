package cluster

import (
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/cluster/mesh"
	"github.com/smsgw/smsgw/gateway/internal/cluster/relay"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// tie gives the journal a line to a node's board, unless it has one.
func (h *hosting) tie(group *sync.WaitGroup, node, run string) {
	h.lines.Lock()
	defer h.lines.Unlock()
	if run == "" || h.tethers[run] != nil {
		return
	}
	t, tether := h.term, &relay.Tether{Engine: h.Engine(), Journal: h.number, Node: node}
	h.tethers[run] = tether
	group.Go(func() {
		if run == t.run {
			tether.Near(h.ctx, t.Board)
		} else if conn, err := mesh.Dial(h.ctx, t.talk.Conn(), t.subject("conn"), t.address(run, "relay")); err == nil && t.Leased() {
			tether.Far(h.ctx, conn)
		} else if err == nil {
			_ = conn.Close() // it would take the place of the new host's line
		}
		sleep.For(h.ctx, beatEvery/2)
		h.lines.Lock()
		defer h.lines.Unlock()
		delete(h.tethers, run)
	})
}

func (h *hosting) refresh() {
	h.lines.Lock()
	defer h.lines.Unlock()
	for _, tether := range h.tethers {
		tether.Refresh()
	}
}
