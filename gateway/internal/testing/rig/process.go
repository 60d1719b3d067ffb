package rig

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

type process struct {
	cmd   *exec.Cmd
	ended chan error
}

// Buffer collects a log that is read while it is written.
type Buffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *Buffer) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(p)
}

func (s *Buffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}

// Log returns what the gateway has logged, over all its runs.
func (r *Rig) Log() string { return r.log.String() }

var readyLine = regexp.MustCompile(`ready smpp=(\S+) http=(\S+) `)

// Start starts the gateway and waits until it is ready.
func (r *Rig) Start() {
	r.T.Helper()
	if !r.TryStart() {
		r.T.Fatal("the gateway did not start")
	}
}

// TryStart is Start for a gateway that may refuse to. If it reports false, [Rig.Wait] says how the gateway ended.
func (r *Rig) TryStart() bool {
	r.T.Helper()
	before := len(r.Log())
	p := &process{exec.Command(r.binary(), "serve", "--config", r.Config), make(chan error, 1)}
	p.cmd.Stderr = &r.log
	p.cmd.Env = append(os.Environ(), "JOURNAL_STREAM=", "NOTIFY_SOCKET=")
	Must(r.T, p.cmd.Start())
	go func() { p.ended <- p.cmd.Wait() }()
	r.process = p
	Eventually(r.T, "the gateway to be ready", func() bool {
		found := readyLine.FindStringSubmatch(r.Log()[before:])
		if found != nil && r.member == nil {
			r.SMPP, r.HTTP = found[1], found[2]
		}
		return found != nil || r.Ended()
	})
	return !r.Ended()
}

// Ended reports whether the gateway has ended by itself. [Rig.Wait] must then follow.
func (r *Rig) Ended() bool { return len(r.process.ended) > 0 }

// Process returns the running gateway.
func (r *Rig) Process() *os.Process { return r.process.cmd.Process }

// CPU returns the processor time that the running gateway has used.
func (r *Rig) CPU() time.Duration {
	r.T.Helper()
	const cpuClock = 2 // CPUCLOCK_SCHED, as clock_getcpuclockid(3) puts it beside the process id
	var used unix.Timespec
	Must(r.T, unix.ClockGettime(int32(^r.Process().Pid<<3|cpuClock), &used))
	return time.Duration(used.Nano())
}

// Kill ends the gateway with SIGKILL.
func (r *Rig) Kill() {
	r.T.Helper()
	_ = r.end(syscall.SIGKILL) // it reports the signal
}

// Crash kills the gateway and starts it again.
func (r *Rig) Crash() {
	r.T.Helper()
	r.Kill()
	r.Start()
}

// Pause freezes the gateway, with its sockets open, until [Rig.Resume].
func (r *Rig) Pause() {
	r.T.Helper()
	Must(r.T, r.Process().Signal(syscall.SIGSTOP))
}

// Resume lets a paused gateway go on.
func (r *Rig) Resume() {
	r.T.Helper()
	Must(r.T, r.Process().Signal(syscall.SIGCONT))
}

// Wipe kills the gateway and takes its data folder away, as a new disk does.
func (r *Rig) Wipe() {
	r.T.Helper()
	r.Kill()
	Must(r.T, os.RemoveAll(r.DataDir))
}

// running reports whether the gateway was started, and has not been ended since.
func (r *Rig) running() bool { return r.process != nil }

// Stop ends the gateway with SIGTERM, and expects a clean exit.
func (r *Rig) Stop() {
	r.T.Helper()
	Must(r.T, r.end(syscall.SIGTERM))
}

// Wait waits for a gateway that has been signalled already, and returns how it ended.
func (r *Rig) Wait() error {
	r.T.Helper()
	return r.end(syscall.Signal(0))
}

func (r *Rig) end(signal os.Signal) error {
	r.T.Helper()
	p := r.process
	_ = p.cmd.Process.Signal(signal) // if it has ended by itself, ended says how
	err := Receive(r.T, "the gateway to end", p.ended)
	r.process = nil
	return err
}

func (r *Rig) finish() {
	if r.process != nil && len(r.process.ended) > 0 {
		r.T.Error("the gateway ended by itself")
	}
	if r.process != nil {
		r.Kill()
	}
	log := r.Log()
	for _, fault := range []string{"DATA RACE", "panic", Password, clusterKey} {
		if strings.Contains(log, fault) {
			r.T.Errorf("the gateway's log holds %q", fault)
		}
	}
	if r.T.Failed() {
		r.T.Logf("the log of the gateway %s:\n%s", r.Node, log[max(len(log)-20_000, 0):])
	}
}
