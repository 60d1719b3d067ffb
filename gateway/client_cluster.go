package gateway

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// The answers about a cluster. docs/monitoring.md describes the fields.
type (
	ClusterView = nodes.View
	NodeView    = nodes.NodeView
	Ping        = monitor.Ping
)

// Cluster returns the nodes and the journals. A single gateway refuses.
func (c Client) Cluster(ctx context.Context) (ClusterView, error) {
	return call[ClusterView](ctx, c, http.MethodGet, "/v1/cluster", nil)
}

// Ping sends a probe through a node or, without a name, through the gateway that it talks to.
func (c Client) Ping(ctx context.Context, node string) (Ping, error) {
	return call[Ping](ctx, c, http.MethodPost, "/v1/nodes/"+url.PathEscape(cmp.Or(node, monitor.ThisNode))+"/ping", nil)
}

// Retire begins to take a node out of the cluster. That is done once [Client.Cluster] no longer lists it.
func (c Client) Retire(ctx context.Context, node string) (ClusterView, error) {
	return call[ClusterView](ctx, c, http.MethodPost, "/v1/nodes/"+url.PathEscape(node)+"/retire", nil)
}

// BackupJournal is [Client.Backup] for one of a cluster's journals.
func (c Client) BackupJournal(ctx context.Context, journal uint16, w io.Writer) (BackupSummary, error) {
	c.query = "?journal=" + strconv.Itoa(int(journal))
	return c.Backup(ctx, w)
}
