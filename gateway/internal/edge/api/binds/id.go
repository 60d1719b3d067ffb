package binds

import (
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
)

// In a cluster, the last four digits of a connection's id are the number of its node's journal.
const bindRadix = 10_000

// ClusterID makes a node's own count of its connections unique in the cluster. Zero stays none.
func ClusterID(peers *peer.Client, own uint64) uint64 {
	if peers.Cluster == nil || own == 0 {
		return own
	}
	return own*bindRadix + homeJournal(peers)
}

// homeJournal is this node's, which peers.Journal is not for one that was taken over.
func homeJournal(peers *peer.Client) uint64 {
	view := peers.Cluster.View()
	for _, n := range view.Nodes {
		if n.ID == view.Self {
			return uint64(n.Journal)
		}
	}
	return uint64(peers.Journal)
}

// Locate is the [peer.Locator] of connections.
func Locate(peers *peer.Client, ctx huma.Context) (p peer.Target, elsewhere bool) {
	id, err := strconv.ParseUint(ctx.Param("id"), 10, 64)
	if err != nil || !strings.HasPrefix(ctx.Operation().Path, "/v1/binds/{id}") {
		return p, false
	}
	for _, node := range peers.Nodes() {
		if uint64(node.Journal) == id%bindRadix && node.Journal != peers.Journal {
			return node, true
		}
	}
	return p, false
}
