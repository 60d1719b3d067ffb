package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig/natstest"
)

const correlationKeys = 100_000

func trusting(trusted, own rig.Certificate) *config.ClusterTLS {
	return &config.ClusterTLS{Config: &tls.Config{RootCAs: trusted.Pool, Certificates: own.Pair}}
}

// expectWait requires an error that is worth another try.
func expectWait(t *testing.T, b *Broker, pieces ...string) {
	t.Helper()
	_, err := b.Check(t.Context(), correlationKeys)
	if _, definite := errors.AsType[*config.Error](err); definite || err == nil {
		t.Fatalf("got %v, want to be told to try again", err)
	}
	rig.Contains(t, err.Error(), pieces...)
}

func external(t *testing.T, n *natstest.Servers, keys string) *Broker {
	t.Helper()
	c, err := config.Parse("smsgw.toml", []byte("data_dir = 'data'\n[cluster]\n"+n.Keys()+keys))
	rig.Must(t, err)
	return join(t, c.Cluster, "a", t.TempDir()).Broker
}

// verdict checks until there is no more reason to wait.
func verdict(t *testing.T, b *Broker) (warnings, faults string) {
	t.Helper()
	rig.Eventually(t, "a verdict", func() bool {
		found, err := b.Check(t.Context(), correlationKeys)
		if lack, ok := errors.AsType[*config.Error](err); ok {
			faults = lack.Error()
		}
		warnings = strings.Join(found, "\n")
		return err == nil || faults != ""
	})
	if strings.Contains(warnings+faults, "-password") {
		t.Errorf("a password is shown in %q", warnings+faults)
	}
	return warnings, faults
}

const system = "system_user = 'sys'\nsystem_password = 'sys-password'\n"

func monitors(urls ...string) string { return "monitors = ['" + strings.Join(urls, "', '") + "']\n" }

func TestEachLackOfAServerIsNamedWithItsCure(t *testing.T) {
	t.Parallel()
	const one = "replicas = 1\n"
	for _, lack := range []struct{ old, new, keys, cause, cure string }{
		{"", "", "", "replicas is 3", "add servers"},
		{"sync_interval: always", "", one + system, `"n1" syncs only every 2m`, "sync_interval: always"},
		{"system_account", "max_payload: 64KB\nsystem_account", one, "only 65536 bytes", "max_payload"},
		{"sms-password", "other", one, "refuses the login", "correct user and password"},
		{"sys-password", "other", one + system, "refuses the login", "correct system_user"},
		{"", "", one + "system_user = 'smsgw'\nsystem_password = 'sms-password'", "not in the system account", "correct system_user"},
		{"jetstream: enabled", "", one, "account has no JetStream", "jetstream: enabled"},
		{"jetstream {", "jetstream {\nenabled: false", one, "no JetStream", "jetstream"},
		{"jetstream: enabled", "jetstream { max_file: 0, max_mem: 1M }", one, "nothing on disk", "max_file"},
		{"jetstream: enabled", "jetstream { max_mem: 0, max_file: 1G }", one, "account may keep nothing in memory", "max_mem to 38 MiB"},
		{"jetstream {", "jetstream {\nmax_memory_store: 0", one + system, `"n1" may keep nothing in memory`, "max_memory_store"},
		{"jetstream: enabled", "jetstream { max_bytes_required: true }", one, "requires a size", "max_bytes_required"},
		{`"$JS.API.>", `, "", one, "lacks a permission", "$JS.API.>"},
		{"", "", one + "[cluster.tls]", "does not speak TLS", "tls block"},
	} {
		t.Run(lack.cause, func(t *testing.T) {
			t.Parallel()
			_, faults := verdict(t, external(t, natstest.Start(t, strings.Replace(natstest.Config, lack.old, lack.new, 1)), lack.keys))
			rig.Contains(t, faults, lack.cause, lack.cure)
		})
	}
}

func TestSyncingIsVerifiedOnEveryServerOrSaidNotToBe(t *testing.T) {
	t.Parallel()
	n := natstest.Start(t, natstest.Config, natstest.Config, strings.Replace(natstest.Config, "always", "10s", 1))
	n.AwaitHealthy()
	for _, keys := range []string{system, monitors(n.Monitors...)} {
		_, faults := verdict(t, external(t, n, keys))
		rig.Contains(t, faults, `"n3" syncs only every 10s`)
		rig.Equal(t, "faults", strings.Count(faults, "\n")+1, 1)
	}
	_, faults := verdict(t, external(t, n, "replicas = 5\n"+monitors(n.Monitors[0])))
	rig.Contains(t, faults, "replicas is 5", "JetStream is 3")

	n.Stop(2) // a server that is down must not keep a node from starting
	for keys, want := range map[string]string{
		"": "set monitors, system_user", system: "only 2 of 3", monitors(n.Monitors[0]): "only 1 of 3", monitors(n.Monitors...): "gave no report",
	} {
		warnings, faults := verdict(t, external(t, n, keys))
		rig.Equal(t, "faults", faults, "")
		rig.Contains(t, warnings, want)
	}
}

func TestTooLittleMemoryForTheCorrelationBucketIsAWarning(t *testing.T) {
	t.Parallel()
	account := strings.Replace(natstest.Config, "jetstream: enabled", "jetstream { max_mem: 60M, max_file: -1 }", 1)
	small := strings.Replace(account, "jetstream {", "jetstream {\nmax_memory_store: 20M", 1)
	n := natstest.Start(t, account, account, small)
	n.AwaitHealthy()
	warnings, faults := verdict(t, external(t, n, monitors(n.Monitors...)))
	rig.Equal(t, "faults", faults, "")
	rig.Contains(t, warnings, "account may keep", "can grow to 114 MiB", `"n3" may keep`, "can grow to 38 MiB", "lower correlation_keys")
	rig.Equal(t, "warnings", strings.Count(warnings, "\n")+1, 2)
}

func TestConnectionWaitsForServersThatAreNotUpYet(t *testing.T) {
	t.Parallel()
	n := natstest.Start(t, natstest.Config)
	n.Stop(0)
	b := external(t, n, "replicas = 1\n"+system)
	js, err := b.Connect()
	rig.Must(t, err)
	for range 2 {
		expectWait(t, b, "cannot be used yet")
		rig.Eventually(t, "a write to be refused, and not kept", func() bool { return js.Conn().Publish("smsgw.x", []byte("x")) != nil })
		n.Start(0)
		warnings, faults := verdict(t, b)
		rig.Equal(t, "findings", warnings+faults, "")
		succeeds(t, "the connection", func(ctx context.Context) error { _, err := js.AccountInfo(ctx); return err })
		n.Stop(0)
	}
	rig.Must(t, errors.Join(b.RestartIfUnwritable(), b.Lead(t.Context(), "S"), b.Remove(t.Context(), "b")))
}

func TestExternalServerAndNodeVerifyEachOther(t *testing.T) {
	t.Parallel()
	ours, other := rig.NewCertificate(t, "ours"), rig.NewCertificate(t, "other")
	n := natstest.Start(t, natstest.Config+fmt.Sprintf("tls { cert_file: %q, key_file: %q, ca_file: %[1]q, verify: true }", ours.CertFile, ours.KeyFile))
	secure := func(trusted, own rig.Certificate) *Broker {
		return external(t, n, fmt.Sprintf("replicas = 1\n%s[cluster.tls]\nserver_name = '127.0.0.1'\nca_file = %q\ncert_file = %q\nkey_file = %q",
			system, trusted.CertFile, own.CertFile, own.KeyFile))
	}
	warnings, faults := verdict(t, secure(ours, ours))
	rig.Equal(t, "findings", warnings+faults, "")
	_, faults = verdict(t, secure(other, ours))
	rig.Contains(t, faults, "is not trusted", "ca_file")
	_, faults = verdict(t, secure(ours, other))
	rig.Contains(t, faults, "wants a certificate", "cert_file")
}

// No older server can be built beside the embedded one, so a monitor speaks for it.
func TestServerThatMayLoseSyncedDataIsRefused(t *testing.T) {
	t.Parallel()
	n := natstest.Start(t, natstest.Config)
	for version, good := range map[string]bool{
		"2.14.5": false, "2.9.30": false, "2.15.2": false, "2.15.3-RC.1": false, "junk": false, "2.15.3": true, "2.15.10": true, "2.16.0-dev": true, "3.0.0": true,
	} {
		monitor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, `{"server_name":"n1","version":%q,"max_payload":1048576,"jetstream":{"config":{"sync_always":true,"max_memory":-1}}}`, version)
		}))
		_, faults := verdict(t, external(t, n, "replicas = 1\n"+monitors(monitor.URL)))
		rig.Equal(t, "refusal of "+version, strings.Contains(faults, "upgrade it to 2.15.3"), !good)
		monitor.Close()
	}
}

func TestManualGivesTheConfigurationThatIsTested(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/nats.md")
	rig.Must(t, err)
	rig.Contains(t, string(manual), natstest.Config)
}
