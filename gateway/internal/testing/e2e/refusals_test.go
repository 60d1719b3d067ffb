package e2e

import (
	"net/http"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestFollowUpsAreReservedUnderTheCapAcrossAKillAndRefusalsShowTheirCode(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Account: "daily_cap = 5\n[[account.service]]\ntext = \"thanks\""})
	const escalating = `{"to": "` + handset + `", "text": "q", "respond_by": "1h", "on_no_response": [{"to": ["447700900201", "447700900202", "447700900203"], "text": "nobody"}]}`
	post(r, "", escalating)
	r.Crash()

	again := r.Do(rig.App, http.MethodPost, "/v1/messages", escalating)
	rig.Equal(t, "the second request's status", again.Status, http.StatusForbidden)
	rig.Contains(t, again.Body, `"code":"cap_reached"`)
	rig.Equal(t, "a dry run's code", post(r, "?dry_run=true", escalating).Preview[0].Code, "cap_reached")

	r.AwaitLinks("a", 1)
	r.Carrier.Inbound("447700900301", rig.Number, "hi")
	r.Carrier.Inbound("447700900302", rig.Number, "hi")
	for _, m := range r.AwaitFound("code=cap_reached", 2) { // the request, and the second of the service's replies
		rig.Equal(t, "the state and code", m.State+" "+m.Code, "refused cap_reached")
	}
	r.AwaitMetric(`smsgw_refusals_total{code="cap_reached"}`, 2)
	rig.Equal(t, "those with another code", len(r.Search("code=opted_out")), 0)
}
