package console

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// Cluster returns the nodes, or nil on a single gateway and for a user who may not see them.
func (v *visit) Cluster() *nodes.View {
	if view, err := get[nodes.View](v, "/v1/cluster", nil); err == nil {
		return &view
	}
	return nil
}

func clusterPage(v *visit) error {
	view, err := get[nodes.View](v, "/v1/cluster", nil)
	if err != nil {
		return err
	}
	return render(v, "cluster", view)
}

func ping(v *visit) error {
	p, err := ask[monitor.Ping](v, http.MethodPost, "/v1/nodes/"+url.PathEscape(cmp.Or(v.Param("node"), monitor.ThisNode))+"/ping", nil)
	if err != nil {
		return err
	} else if !p.Alive {
		return &refusal{http.StatusServiceUnavailable, "node " + p.Node + " is not alive: " + p.Reason}
	}
	var held, bound int
	for _, c := range p.Carriers {
		for _, b := range c.Binds {
			held++
			if b.Bound {
				bound++
			}
		}
	}
	return v.done("/cluster", fmt.Sprintf("Node %s is alive. The probe took %s, and the round trip %s. Carrier binds that are bound: %d of %d.",
		p.Node, seconds(p.Probe), seconds(p.RoundTrip), bound, held))
}
