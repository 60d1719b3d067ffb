package gateway

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/smsgw/smsgw/gateway/internal/edge/stall"
)

const controlSocket = "control.sock"

// A controlListener removes its socket when it is closed.
type controlListener struct {
	net.Listener
	path    string
	removal sync.Once // later, the socket may be the next process's
}

func (l *controlListener) Close() error {
	l.removal.Do(func() { _ = os.Remove(l.path) }) // the next start removes one that stays
	return l.Listener.Close()
}

// listenForControl relies on the folder's lock: a socket that is there already is a dead process's.
func listenForControl(dataDir string) (net.Listener, error) {
	path := filepath.Join(dataDir, controlSocket)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l, err := atSocket(dataDir, func(short string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: short, Net: "unix"})
	})
	if err != nil {
		return nil, fmt.Errorf("creating %s: %w", path, err)
	}
	l.SetUnlinkOnClose(false) // the short name no longer leads to it
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return &controlListener{Listener: stall.Listener(l, stall.OperatorLimit), path: path}, nil
}

// atSocket calls use with a name for the control socket that fits the kernel's limit of 107 bytes, however deep the folder is.
func atSocket[T any](dataDir string, use func(name string) (T, error)) (T, error) {
	if path := filepath.Join(dataDir, controlSocket); len(path) < 100 {
		return use(path)
	}
	dir, err := os.Open(dataDir)
	if err != nil {
		return *new(T), err
	}
	defer func() { _ = dir.Close() }()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), controlSocket))
}
