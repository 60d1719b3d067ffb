//go:build integration

package systemd_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/smsgw/smsgw/smpp"
)

const (
	configFile = "/etc/smsgw/smsgw.toml"
	statusLine = "systemctl show --value --property StatusText smsgw"
	mainPID    = "systemctl show --value --property MainPID smsgw"
	password   = "fromfile"
)

// The steps are one machine's life, so each builds on those before it.
func TestOutsideApplianceKeepsAMessageThroughItsWholeLife(t *testing.T) {
	root, packages := filepath.Join(t.TempDir(), "root"), t.TempDir()
	var preparing errgroup.Group
	preparing.Go(func() error { return bootstrap(root) })
	for _, version := range []string{"1.0.0", "1.0.1"} {
		if _, err := output("make", "-C", "..", "dist", "VERSION="+version, "DIST="+packages, "RELEASE_FLAGS="); err != nil {
			t.Error(err)
		}
	}
	must(t, preparing.Wait())
	must(t, os.CopyFS(filepath.Join(root, "packages"), os.DirFS(packages)))
	m := boot(t, root)

	m.install()
	m.followInit()
	m.useCredential()
	id := m.submit()
	m.reload()
	m.kill()
	m.hang()
	m.upgrade()
	m.startWithMistake()
	m.restore()
	m.expectReceipt(id)
	m.formCluster()
	m.remove()
}

func (m *machine) install() {
	m.expect("ls /packages/smsgw-1.0.0*.rpm; dpkg -i /packages/smsgw_1.0.0_*.deb", "smsgw init")
	m.expect("! systemctl is-active smsgw && smsgw check", "0 accounts, 0 operators")
	m.expect("! ldd /usr/bin/smsgw", "not a dynamic executable")
	m.run(`smsgw version | grep -E '^smsgw 1.0.0, commit [0-9a-f]{40}'
		zcat /usr/share/man/man1/smsgw.1.gz | grep -q 'smsgw .*restore'
		grep -q SmsgwCarrierSilent /usr/share/smsgw/smsgw.rules.yml
		bash -c '. /usr/share/bash-completion/completions/smsgw; complete -p smsgw'`)
	if out := m.run("systemd-analyze verify --man=no smsgw.service smsgw.socket"); out != "" {
		m.t.Errorf("systemd-analyze verify is not silent:\n%s", out)
	}
	exposure := m.run("systemd-analyze security --threshold=15 smsgw.service")
	m.t.Log(exposure[strings.LastIndexByte(exposure, '\n')+1:])
}

// followInit types the commands that init prints.
func (m *machine) followInit() {
	for _, command := range regexp.MustCompile(`(?m)^  ((?:smsgw|systemctl) .*)$`).FindAllStringSubmatch(m.run("smsgw init"), -1) {
		if background, ok := strings.CutSuffix(command[1], " &"); ok {
			command[1] = "systemd-run " + background
		}
		m.run(command[1])
	}
	m.await("smsgw search", "delivered")
	m.await(statusLine, "Accepting messages; carriers up: 1 of 1")
	m.expect("stat -c '%U:%G %a' "+configFile+"; stat -c %U /proc/$("+mainPID+")", "root:smsgw 640\nsmsgw")
	m.expect("journalctl --unit smsgw --priority info..info --output cat | grep ^msg=", "msg=ready smpp=127.0.0.1:2775")
	// The listen backlog and the metric of the start time come from these.
	m.run("cd /proc/$(" + mainPID + ")/root/proc; test -e sys/net/core/somaxconn; test -e stat")
}

func (m *machine) useCredential() {
	m.write("/etc/smsgw/billing", password+"\n")
	m.write("/etc/systemd/system/smsgw.service.d/test.conf", "[Service]\nLoadCredential=billing:/etc/smsgw/billing\nRestartSec=100ms\nWatchdogSec=5\n")
	m.run(`printf '[[account]]\nname = "billing"\npassword_file = "$CREDENTIALS_DIRECTORY/billing"\n' >>` + configFile)
	m.expect("smsgw check", "was not checked", "is valid")
	if out := m.run("systemctl daemon-reload; systemctl restart smsgw; smsgw check"); strings.Contains(out, "warning") {
		m.t.Errorf("check does not read the running service's credentials:\n%s", out)
	}
}

// submit binds as a transmitter, so the receipt has to wait on the disk.
func (m *machine) submit() (id string) {
	session := m.bind(m.t.Context(), smpp.Client{Bind: smpp.Bind{Mode: smpp.Transmitter, SystemID: "billing", Password: password}})
	result := session.Call(m.t.Context(), &smpp.SubmitSM{
		Dest: smpp.Address{Addr: "447700900124"}, ShortMessage: []byte("Still here"), RegisteredDelivery: smpp.RegisterFinal,
	})
	must(m.t, result.Err)
	response, _ := result.Body.(*smpp.SubmitSMResp)
	m.await("smsgw show "+response.MessageID, "delivered")
	return response.MessageID
}

func (m *machine) reload() {
	m.expect(`printf '[[account]]\nname = "late"\npassword = "x"\n' >>`+configFile+"; systemctl reload smsgw; smsgw route 447700900124 --account late", "ready")
	m.expect("cp -p "+configFile+" /good; echo 'windw = 1' >>"+configFile+"; ! systemctl reload smsgw", "failed")
	m.await("systemctl status --no-pager --full smsgw | grep Status:", `unknown key "windw"`)
	m.await("journalctl --unit smsgw --priority err", "windw")
	m.run("cp -p /good " + configFile + "; systemctl reload smsgw")
	m.await(statusLine+" | grep -v failed", "application binds: 1")
}

// replaced runs a script that must lead to a new, ready process.
func (m *machine) replaced(script string) {
	m.t.Helper()
	old := m.run(mainPID)
	m.run(script)
	m.await("pid=$("+mainPID+"); [ $pid != "+old+" ]; [ $pid != 0 ]; systemctl is-active smsgw", "active")
}

func (m *machine) kill() { m.replaced("kill -KILL $(" + mainPID + ")") }

func (m *machine) hang() {
	m.run("! journalctl --unit smsgw | grep 'Watchdog timeout'")
	m.replaced("kill -STOP $(" + mainPID + ")")
	m.expect("journalctl --unit smsgw", "Watchdog timeout")
}

func (m *machine) upgrade() {
	m.replaced("dpkg -i /packages/smsgw_1.0.1_*.deb")
	m.expect("cmp /good "+configFile+"; /proc/$("+mainPID+")/exe version; systemctl is-enabled smsgw", "smsgw 1.0.1,")
}

func (m *machine) startWithMistake() {
	m.run("echo 'windw = 1' >>" + configFile + "; ! systemctl restart smsgw")
	// A unit that was to be restarted would be in the state auto-restart.
	m.expect("systemctl show --property SubState,ExecMainStatus smsgw", "SubState=failed", "ExecMainStatus=78")
	m.run("cp -p /good " + configFile + "; systemctl start smsgw")
}

// restore leaves the service stopped, for the socket unit to start.
func (m *machine) restore() {
	m.expect("smsgw backup /backup; systemctl stop smsgw; rm -r /var/lib/smsgw/*; smsgw restore /backup", "Restored 2 messages")
	m.run("systemctl start smsgw.socket; ! systemctl is-active smsgw")
}

func (m *machine) expectReceipt(id string) {
	ctx, cancel := context.WithTimeout(m.t.Context(), time.Minute)
	defer cancel()
	receipts := make(chan string, 10)
	m.bind(ctx, smpp.Client{Bind: smpp.Bind{SystemID: "billing", Password: password}, Handler: func(r *smpp.Request) {
		if receipt, ok := r.Body.(*smpp.DeliverSM); ok {
			receipts <- string(receipt.ShortMessage)
		}
		r.Reply(nil)
	}})
	select {
	case receipt := <-receipts:
		if !strings.HasPrefix(receipt, "id:"+id) || !strings.Contains(receipt, "stat:DELIVRD") {
			m.t.Errorf("the receipt for %s is %q", id, receipt)
		}
	case <-ctx.Done():
		m.t.Fatal("the receipt never came")
	}
	m.expect("smsgw show "+id, "Still here", "delivered", "receipt")
}

// formCluster runs three copies of the unit, whose sandbox must let them find their ids and each other.
func (m *machine) formCluster() {
	m.run(`for n in 1 2 3; do
		sed "s|smsgw serve|& --config /etc/smsgw/$n.toml|; s|^StateDirectory=.*|&-$n|" /usr/lib/systemd/system/smsgw.service >/etc/systemd/system/node$n.service
		cat >/etc/smsgw/$n.toml <<-END
			data_dir = "/var/lib/smsgw-$n"
			smpp.listen = ""
			http.listen = ""
			[cluster]
			listen = "0.0.0.0:622$n"
			peers = ["127.0.0.1:6221", "127.0.0.1:6222", "127.0.0.1:6223"]
			secret = "0123456789abcdef"
		END
		done
		systemctl daemon-reload; systemctl start node1 node2 node3`)
	for _, unit := range []string{"node1", "node2", "node3"} {
		m.await("systemctl show --value --property StatusText "+unit, "Accepting messages")
	}
	m.run("systemctl stop node1 node2 node3; ! systemctl is-failed node1 node2 node3")
}

func (m *machine) remove() {
	m.run("dpkg --remove smsgw; cmp /good " + configFile + "; ! systemctl is-active smsgw smsgw.socket")
	m.run("dpkg --purge smsgw; test -s /var/lib/smsgw/format; test -d /var/lib/smsgw/store")
}
