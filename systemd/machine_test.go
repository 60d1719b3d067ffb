//go:build integration

package systemd_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/smsgw/smsgw/smpp"
)

// A machine is a bare Debian that runs its own systemd, with no network but its own loopback.
type machine struct {
	t    *testing.T
	root string
	init int // its first process
}

func output(name string, args ...string) (string, error) {
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out)), err
}

// bootstrap installs this machine's own release, from the mirror that its apt uses.
func bootstrap(root string) error {
	_, err := output("sh", "-ec", `. /etc/os-release
		mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" | head -n 1)
		eval "$(apt-config shell proxy Acquire::http::Proxy)"
		[ -z "$proxy" ] || export http_proxy="$proxy"
		debootstrap --variant=minbase --include=systemd,systemd-sysv,dbus "$VERSION_CODENAME" "$0" "${mirror:?apt has no mirror}"`, root)
	return err
}

func boot(t *testing.T, root string) *machine {
	m := &machine{t: t, root: root}
	console, err := os.Create(filepath.Join(t.TempDir(), "console"))
	must(t, err)
	nspawn := exec.Command("systemd-nspawn", "--boot", "--register=no", "--keep-unit", "--private-network", "--console=pipe",
		"--machine=smsgw-test-"+strconv.Itoa(os.Getpid()), "--directory", root)
	nspawn.Stdout, nspawn.Stderr = console, console
	must(t, nspawn.Start())
	t.Cleanup(func() {
		if t.Failed() {
			text, _ := os.ReadFile(console.Name())
			journal, _ := m.try("journalctl --no-pager --lines 80")
			t.Logf("the console:\n%s\nthe journal:\n%s", text, journal)
		}
		if m.init != 0 {
			_ = syscall.Kill(m.init, syscall.SIGKILL) // which takes everything in the machine with it
		} else {
			_ = nspawn.Process.Kill()
		}
		_, _ = nspawn.Wait(), console.Close()
	})
	m.eventually("systemd to start", func() bool {
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", nspawn.Process.Pid))
		for child := range strings.FieldsSeq(string(children)) {
			if name, _ := os.ReadFile("/proc/" + child + "/comm"); string(name) == "systemd\n" {
				m.init, _ = strconv.Atoi(child)
			}
		}
		return m.init != 0
	})
	m.await("systemctl is-active multi-user.target", "active")
	return m
}

// try runs a script in the machine, as root.
func (m *machine) try(script string) (string, error) {
	return output("nsenter", "--target", strconv.Itoa(m.init), "--all", "--root", "--wd",
		"env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8", "sh", "-ec", script)
}

func (m *machine) run(script string) string {
	m.t.Helper()
	out, err := m.try(script)
	must(m.t, err)
	return out
}

// expect requires a script to succeed and to print each of some texts.
func (m *machine) expect(script string, texts ...string) {
	m.t.Helper()
	out := m.run(script)
	for _, text := range texts {
		if !strings.Contains(out, text) {
			m.t.Fatalf("%s printed no %q:\n%s", script, text, out)
		}
	}
}

// await repeats a script until it succeeds and prints a text.
func (m *machine) await(script, text string) {
	m.t.Helper()
	m.eventually(script+" to print "+text, func() bool {
		out, err := m.try(script)
		return err == nil && strings.Contains(out, text)
	})
}

func (m *machine) eventually(what string, holds func() bool) {
	m.t.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			m.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (m *machine) write(path, text string) {
	m.t.Helper()
	path = filepath.Join(m.root, path)
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(m.t, os.WriteFile(path, []byte(text), 0o600))
}

// bind connects from within the machine's network.
func (m *machine) bind(ctx context.Context, client smpp.Client) (session *smpp.Session) {
	m.t.Helper()
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", m.init))
	must(m.t, err)
	defer func() { _ = network.Close() }()
	dialed := make(chan error)
	go func() {
		runtime.LockOSThread() // and never unlocked, so the thread ends with the goroutine
		err := unix.Setns(int(network.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			session, err = client.Dial(ctx, "127.0.0.1:2775")
		}
		dialed <- err
	}()
	must(m.t, <-dialed)
	m.t.Cleanup(session.Close)
	return session
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
