// Package systemd is smsgw's side of the service manager: readiness, the status
// line, the watchdog, passed sockets and the journal. Without systemd it does nothing.
//
// The units and the packaging are in the same folder.
package systemd

import (
	"context"
	_ "embed"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-systemd/v22/activation"
	"github.com/coreos/go-systemd/v22/daemon"
)

// PackagedConfig is the commented file that the packages install. Nobody can log in with it.
//
//go:embed smsgw.toml
var PackagedConfig string

// Listeners returns the sockets that a socket unit has passed in.
func Listeners() ([]net.Listener, error) {
	listeners, err := activation.Listeners()
	if err == nil && slices.Contains(listeners, nil) {
		err = errors.New("a socket that was passed in is not a listening one; use ListenStream= and Accept=no in smsgw.socket")
	}
	return listeners, err
}

// Pulse returns when the service last made progress, and a line that says how it stands.
type Pulse func() (progress time.Time, status string)

// Starting shows what the service is doing before it is ready.
func Starting(status string) { notify("STATUS=" + status) }

// Supervise reports that the service is ready, keeps its status line fresh until
// ctx ends, and then reports that it is stopping. It feeds the watchdog only
// while the progress changes, so a pulse that stands still, or blocks, starves it.
func Supervise(ctx context.Context, pulse Pulse) {
	every := time.Second
	if limit, _ := daemon.SdWatchdogEnabled(false); limit > 0 { // a malformed limit is none
		every = min(every, limit/4)
	}
	supervise(ctx, pulse, every, notify)
}

func supervise(ctx context.Context, pulse Pulse, every time.Duration, notify func(state string) bool) {
	tick := time.NewTicker(every)
	defer tick.Stop()
	var fedAt time.Time
	for first, shown := true, ""; ; first = false {
		var state []string
		progress, status := pulse()
		if first {
			state = append(state, daemon.SdNotifyReady)
		}
		if !progress.Equal(fedAt) {
			state = append(state, daemon.SdNotifyWatchdog)
			fedAt = progress
		}
		if status != shown {
			state = append(state, "STATUS="+oneLine(status))
			shown = status
		}
		if state != nil && !notify(strings.Join(state, "\n")) {
			return
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			notify(daemon.SdNotifyStopping + "\nSTATUS=Finishing what is in flight")
			return
		}
	}
}

// oneLine keeps a text from being read as further assignments, and within the
// 4096 bytes of valid UTF-8 that systemd takes.
func oneLine(text string) string {
	return strings.ToValidUTF8(strings.Join(strings.Fields(text[:min(len(text), 1000)]), " "), "")
}

// notify reports whether there is a service manager. One that cannot be reached acts on its timeouts.
func notify(state string) bool {
	sent, err := daemon.SdNotify(false, state)
	return sent || err != nil
}
