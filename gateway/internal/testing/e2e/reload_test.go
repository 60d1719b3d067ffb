package e2e

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

// failed requires a command to end with that status, and returns what it printed.
func failed(r *rig.Rig, status int, args ...string) string {
	r.T.Helper()
	out, err := r.Run(args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != status {
		r.T.Fatalf("smsgw %v ended with %v, want status %d:\n%s", args, err, status, out)
	}
	return out
}

func TestReloadAppliesAccountsCarriersRoutesAndLimitsOnTheSameBinds(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app, before := r.Bind(), r.Carrier.Binds()[0].Session
	r.Configure(rig.Setup{Account: "daily_cap = 2", Carriers: []string{"a", "b"}, Rest: `
[[account]]
name = "late"
password = "secret"
[[route]]
prefixes = ["1"]
carriers = ["b"]
[[route]]
carriers = ["a"]`})
	printed(r, "reload")

	r.BindAs(smpp.Bind{SystemID: "late"})
	app.Submit(rig.SMS("15555550123", "to b"))
	rig.Equal(t, "what the new carrier gets", r.Carriers["b"].Take().Text(), "to b")
	app.Submit(rig.SMS(handset, "to a"))
	if r.Carrier.Take().Session != before {
		t.Error("the unchanged carrier was bound again")
	}
	if app.Call(t.Context(), rig.SMS(handset, "over the cap")).Outcome != smpp.Refused {
		t.Error("the new cap does not apply to the old bind")
	}
}

func TestReloadEndsOnlyTheBindsThatItConcerns(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: "[[account]]\nname = \"changed\"\npassword = \"secret\"\n[[account]]\nname = \"gone\"\npassword = \"secret\""})
	app, changed, gone := r.Bind(), r.BindAs(smpp.Bind{SystemID: "changed"}), r.BindAs(smpp.Bind{SystemID: "gone"})
	old := r.Carrier.Binds()[0]
	r.Configure(rig.Setup{Carrier: `system_type = "new"`, Rest: "[[account]]\nname = \"changed\"\npassword = \"another\""})
	rig.Must(t, r.Process().Signal(syscall.SIGHUP))
	for _, session := range []*smpp.Session{changed.Session, gone.Session, old.Session} {
		rig.Receive(t, "a bind to end", session.Context().Done())
	}
	app.ExpectNothingElse(r.Carrier)
	rig.Equal(t, "the carrier's system_type", r.Carrier.Binds()[0].SystemType, "new")
}

func TestBadFileFailsTheReloadAndChangesNothing(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	for rest, reason := range map[string]string{
		"windw = 5":                          `unknown key "windw"; did you mean "window"?`,
		"[[route":                            "smsgw.toml:",
		"[[route]]\ncarriers = [\"nobody\"]": `there is no carrier "nobody"`,
		"[storage]\ncorrelation_keys = 5":    "storage.correlation_keys needs a restart",
	} {
		r.Configure(rig.Setup{Account: `senders = ["nobody"]`, Rest: rest})
		rig.Contains(t, failed(r, 1, "reload"), "the old configuration keeps running", reason)
		app.ExpectNothingElse(r.Carrier)
	}
	rig.Must(t, r.Process().Signal(syscall.SIGHUP))
	rig.Eventually(t, "the signal's refusal", func() bool { return strings.Count(r.Log(), "was not reloaded") == 5 })
	app.ExpectNothingElse(r.Carrier)
}

func TestReloadChangesTheFreeSpaceThreshold(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Rest: "[storage]\nmin_free = \"1PB\""})
	app := r.Bind()
	app.Expect(rig.SMS(handset, "no room"), smpp.StatusQueueFull)
	r.Configure(rig.Setup{})
	printed(r, "reload")
	app.ExpectNothingElse(r.Carrier)
}

func TestReloadRenewsTheCertificateOfHTTPS(t *testing.T) {
	t.Parallel()
	address, first, second := rig.SpareAddress(t), rig.NewCertificate(t, "first"), rig.NewCertificate(t, "second")
	r := rig.Start(t, rig.Setup{Rest: fmt.Sprintf("[http.tls]\nlisten = %q\ncert_file = %q\nkey_file = %q", address, first.CertFile, first.KeyFile)})
	expectServedBy := func(c rig.Certificate) {
		t.Helper()
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: c.Pool}}}
		response, err := client.Get("https://" + rig.App + ":" + rig.Password + "@" + address + "/v1/messages")
		rig.Must(t, err)
		rig.Must(t, response.Body.Close())
		rig.Equal(t, "the status", response.StatusCode, http.StatusOK)
	}
	expectServedBy(first)
	rig.Must(t, os.Rename(second.CertFile, first.CertFile))
	rig.Contains(t, failed(r, 1, "reload"), "not a certificate and its unencrypted key") // half renewed
	expectServedBy(first)
	rig.Must(t, os.Rename(second.KeyFile, first.KeyFile))
	printed(r, "reload")
	expectServedBy(second)
}

func TestReloadsUnderLoadRepeatNothing(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{Carrier: ledgerCarrier})
	ledger := rig.NewLedger(r)
	stop := ledger.Load()
	for round := range 4 {
		ledger.AwaitMore(500)
		r.Configure(rig.Setup{Carrier: fmt.Sprintf("%s\nsystem_type = \"t%d\"", ledgerCarrier, round/2)})
		printed(r, "reload")
	}
	stop()
	ledger.Settle(0)
}
