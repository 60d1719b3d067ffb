package cluster

import (
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/cluster/mesh"
	"github.com/smsgw/smsgw/gateway/internal/cluster/relay"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
)

// connectRelay gives the journal a channel to a node's relay server, unless it has one.
func (h *hostedJournal) connectRelay(group *sync.WaitGroup, node, sessionID string) {
	h.relaysMu.Lock()
	defer h.relaysMu.Unlock()
	if sessionID == "" || h.relays[sessionID] != nil {
		return
	}
	sess := h.session
	client := &relay.Client{Engine: h.Engine(), Journal: h.number, Node: node}
	h.relays[sessionID] = client
	group.Go(func() {
		if sessionID == sess.sessionID {
			client.RunLocal(h.ctx, sess.Relay)
		} else if conn, err := mesh.Dial(h.ctx, sess.peerJS.Conn(), sess.subject("conn"), sess.address(sessionID, "relay")); err == nil && sess.Leased() {
			client.RunRemote(h.ctx, conn)
		} else if err == nil {
			_ = conn.Close() // it would take the place of the new host's channel
		}
		sleep.For(h.ctx, renewEvery/2)
		h.relaysMu.Lock()
		defer h.relaysMu.Unlock()
		delete(h.relays, sessionID)
	})
}

func (h *hostedJournal) refreshRelays() {
	h.relaysMu.Lock()
	defer h.relaysMu.Unlock()
	for _, client := range h.relays {
		client.Refresh()
	}
}
