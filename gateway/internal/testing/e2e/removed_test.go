package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

func TestRemovedAccountsBacklogIsListedPausedAndCancelled(t *testing.T) {
	t.Parallel()
	const leaver = "leaver"
	r := rig.Start(t, rig.Setup{Rest: fmt.Sprintf("[[account]]\nname = %q\npassword = %q\n", leaver, rig.Password)})
	operate := func(path string) {
		t.Helper()
		answer := r.Do(rig.Operator, http.MethodPost, path, "")
		rig.Equal(t, path+": "+answer.Body, answer.Status < http.StatusMultipleChoices, true)
	}
	listed := func() []monitor.AccountStatus {
		return rig.Decode[monitor.Status](t, r.Do(rig.Operator, http.MethodGet, "/v1/status", "")).Accounts[2:]
	}
	operate("/v1/carriers/a/pause")
	id := r.BindAs(smpp.Bind{SystemID: leaver}).Submit(rig.SMS(handset, "Left behind"))

	r.Configure(rig.Setup{Rest: "[retention]\nremoved_accounts = \"1ms\""})
	_, err := r.Run("reload")
	rig.Must(t, err)
	operate("/v1/accounts/" + leaver + "/pause")
	r.Crash()
	rig.Equal(t, "the removed accounts", listed(), []monitor.AccountStatus{{Name: leaver, Backlog: 1, Hold: "paused", Removed: true}})
	operate("/v1/carriers/a/resume")
	r.Bind().ExpectNothingElse(r.Carrier)

	operate("/v1/messages/cancel?count=1&account=" + leaver)
	r.Await(id, "cancelled", "given_up")
	operate("/v1/accounts/" + leaver + "/resume")
	rig.Eventually(t, "the account to leave the status", func() bool { return len(listed()) == 0 })
	rig.Equal(t, "pausing one that never was", r.Do(rig.Operator, http.MethodPost, "/v1/accounts/nobody/pause", "").Status, http.StatusNotFound)
}
