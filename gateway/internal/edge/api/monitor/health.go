package monitor

import (
	"io"
	"net/http"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
)

// Ready tells a load balancer whether a message would be taken. It would with every carrier down, to wait for one.
func (rt *Routes) Ready(w http.ResponseWriter, _ *http.Request) {
	if !rt.Engine.Status().Accepting {
		problem.Write(w, http.StatusServiceUnavailable, "new messages are refused: the disk is full or failing, or the gateway is stopping")
		return
	}
	_, _ = io.WriteString(w, "ok\n") // the caller has gone
}

// Health speaks of the gateway alone. A carrier that is down is no reason to restart it.
func (rt *Routes) Health(w http.ResponseWriter, _ *http.Request) {
	if !rt.Engine.Status().Writable {
		problem.Write(w, http.StatusServiceUnavailable, "the journal cannot be written")
		return
	}
	_, _ = io.WriteString(w, "ok\n") // the caller has gone
}
