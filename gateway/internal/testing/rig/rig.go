// Package rig tests the real smsgw binary from outside: it plays the carriers and
// the applications on loopback, and can kill and restart the gateway between them.
//
// A test package that uses it calls [Main] from TestMain. Every wait ends the
// test after [Patience]; none of them is a measure of speed.
package rig

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

// The accounts and the operator of every rig, all with one password, and the number that belongs to App.
const (
	App      = "app"
	Other    = "other"
	Operator = "ops"
	Password = "secret"
	Number   = "15555550100"
)

// Patience is how long anything that must happen may take on a busy machine.
const Patience = time.Minute

const binaryVariable = "SMSGW_TEST_BINARY"

// Main builds the binary, with the race detector if the tests have it, and runs them.
// If SMSGW_TEST_BINARY names one, such as a release to be measured, that is used instead.
func Main(m *testing.M) {
	if Binary() != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "smsgw-rig-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"build", "-ldflags", "-w", "-o", dir + "/smsgw"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race", "-tags", "pebblegozstd") // as the Makefile has it, or Pebble is compiled again
	}
	if out, err := exec.Command("go", append(args, "github.com/smsgw/smsgw/cmd/smsgw")...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building smsgw: %v\n%s", err, out))
	}
	if err := os.Setenv(binaryVariable, dir+"/smsgw"); err != nil {
		panic(err)
	}
	m.Run()
}

// Binary returns the path of what [Main] built.
func Binary() string { return os.Getenv(binaryVariable) }

func (r *Rig) binary() string { return cmp.Or(r.Binary, Binary()) }

// Setup is what a test adds to the configuration, as TOML.
type Setup struct {
	Account string // keys of the account App
	Carrier string // keys of every carrier
	Rest    string // further tables
	// Carriers names the carriers. The default is one, "a".
	Carriers []string
	// DataDir is the data folder. The default is a new one.
	DataDir string
	// Public sets public_url, to an address that outlasts restarts. In a cluster it is the first node's.
	Public bool

	// The rest is for [NewCluster].
	Cluster    string                     // keys of [cluster]
	NATS       interface{ Keys() string } // external servers, in place of the embedded ones; see package natstest
	Partitions bool                       // whether the nodes are joined through proxies, which [Cluster.Cut] needs
}

// Rig is one gateway and its carriers.
type Rig struct {
	T        testing.TB
	Dir      string // holds the configuration
	Config   string // its file
	DataDir  string
	Carrier  *Carrier // the first
	Carriers map[string]*Carrier
	// SMPP and HTTP are the gateway's addresses. They change with each start, but for a node of a cluster.
	SMPP, HTTP string
	Node       string // its id in a cluster
	// Binary, if it is set, is run in place of the one that [Main] built.
	Binary string

	public  string // the address in public_url, if it is another node's
	member  *member
	process *process
	log     Buffer
}

// Start returns a running gateway that is bound to its carriers.
func Start(t testing.TB, s Setup) *Rig {
	t.Helper()
	r := New(t, s)
	r.Start()
	for _, c := range r.Carriers {
		c.AwaitBinds(1)
	}
	return r
}

// New starts the carriers and writes the configuration, but does not start the gateway.
func New(t testing.TB, s Setup) *Rig {
	t.Helper()
	return (&Rig{T: t, Carriers: make(map[string]*Carrier)}).prepare(s)
}

func (r *Rig) prepare(s Setup) *Rig {
	r.T.Helper()
	r.Dir = r.T.TempDir()
	r.Config = filepath.Join(r.Dir, "smsgw.toml")
	r.DataDir = cmp.Or(s.DataDir, filepath.Join(r.Dir, "data"))
	r.Configure(s)
	r.T.Cleanup(r.finish)
	return r
}

// Configure writes the configuration again, and starts any carrier that is new in it.
func (r *Rig) Configure(s Setup) {
	r.T.Helper()
	var text strings.Builder
	smpp, http, cluster := "127.0.0.1:0", "127.0.0.1:0", ""
	if r.member != nil {
		smpp = r.SMPP
		http = r.HTTP
		cluster = r.member.table(r.Node, s)
	}
	if s.Public {
		if r.HTTP == "" {
			r.HTTP = OwnAddress(r.T)
		}
		http = r.HTTP
		fmt.Fprintf(&text, "http.public_url = \"http://%s\"\n", cmp.Or(r.public, r.HTTP))
	}
	fmt.Fprintf(&text, "data_dir = %q\nsmpp.listen = %q\nhttp.listen = %q\n%s", r.DataDir, smpp, http, cluster)
	fmt.Fprintf(&text, "[[operator]]\nname = %q\npassword = %q\n", Operator, Password)
	fmt.Fprintf(&text, "[[account]]\nname = %q\npassword = %q\nnumbers = [%q]\n%s\n", App, Password, Number, s.Account)
	fmt.Fprintf(&text, "[[account]]\nname = %q\npassword = %q\n", Other, Password)
	if s.Carriers == nil {
		s.Carriers = []string{"a"}
	}
	for _, name := range s.Carriers {
		if r.Carriers[name] == nil {
			r.Carriers[name] = NewCarrier(r.T)
		}
		if r.Carrier == nil { // set only once, because a ledger reads it meanwhile
			r.Carrier = r.Carriers[name]
		}
		fmt.Fprintln(&text, r.Carriers[name].Table(name)+s.Carrier)
	}
	r.Write("smsgw.toml", text.String()+s.Rest)
}

// Write puts a file beside the configuration, and returns its path.
func (r *Rig) Write(name, content string) string {
	r.T.Helper()
	path := filepath.Join(r.Dir, name)
	Must(r.T, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Run runs a command of smsgw with the rig's configuration, and returns all that it printed.
func (r *Rig) Run(args ...string) (string, error) {
	cmd := exec.Command(r.binary(), args...)
	cmd.Env = append(os.Environ(), "SMSGW_CONFIG="+r.Config)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until something holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Receive waits for a value.
func Receive[T any](t testing.TB, what string, from <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(Patience):
		t.Fatalf("gave up waiting for %s", what)
	}
	return v
}
