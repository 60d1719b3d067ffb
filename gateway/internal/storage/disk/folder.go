// Package disk looks after the data folder: one process in it, and room to write.
//
// Below a threshold of free space the gateway takes no new messages. A reserve
// file is given up when something else fills the disk all the same, so that what
// was accepted can still be sent, receipted and recorded.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// floor is the free space below which even receipts are put off.
	floor      = 4 << 20
	maxReserve = 64 << 20
	// freshFor spares a system call for each message.
	freshFor = 2 * time.Millisecond
)

// Room is how much the gateway may still take on.
type Room byte

// The levels of room.
const (
	Ample Room = iota
	Low        // no new messages from applications
	None       // nothing from carriers either
)

// Folder is a data folder that this process holds.
type Folder struct {
	Path string
	lock *os.File
	// margin is a tenth of the file system, within bounds.
	margin int64

	mu       sync.Mutex
	minFree  int64
	reserved bool
	free     int64
	measured time.Time
}

// Open creates the folder if need be, and takes it. A minFree of zero picks a
// threshold from the size of the file system.
func Open(path string, minFree int64) (*Folder, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("creating the data folder: %w", err)
	}
	lock, err := os.OpenFile(filepath.Join(path, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("the data folder must be writable by this user: %w", err)
	}
	var stat unix.Statfs_t
	err = unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		err = fmt.Errorf("the data folder %s is in use by another smsgw; stop that one, or set another data_dir", path)
	} else if err == nil {
		err = unix.Statfs(path, &stat)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	f := &Folder{Path: path, lock: lock, margin: min(max(int64(stat.Blocks)*stat.Bsize/10, 24<<20), 1<<30)}
	f.SetMinFree(minFree)
	f.Release() // a start needs room too, and the first look at the disk takes it back
	return f, nil
}

// SetMinFree changes the threshold that [Open] was given.
func (f *Folder) SetMinFree(minFree int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.minFree = cmp.Or(minFree, f.margin)
}

// Budget returns how large a store of this size may be, which is at most limit unless that is zero.
func (f *Folder) Budget(size, limit int64) int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return budget(size, limit, f.measure()-f.minFree, f.margin)
}

// budget leaves a fifth of the room for the journal and for compactions. It has
// a floor, so that another program that fills the disk cannot erase all history.
func budget(size, limit, spare, floor int64) int64 {
	fits := max((size+spare)/5*4, floor)
	return min(fits, cmp.Or(limit, fits))
}

// Close lets another process take the folder.
func (f *Folder) Close() error { return f.lock.Close() }

// Free returns the free bytes.
func (f *Folder) Free() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.measure()
}

// Room says how much may still be taken on. It gives up or renews the reserve as it goes.
func (f *Folder) Room() Room {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.measure() < floor && f.reserved {
		f.release()
	}
	switch free, reserve := f.measure(), min(f.minFree/2, maxReserve); {
	case free < floor:
		return None
	case free < f.minFree:
		return Low
	case !f.reserved && free > f.minFree+2*reserve:
		f.reserved = true // even on failure: a file system that cannot preallocate is not asked for every message
		if file, err := os.Create(f.reservePath()); err == nil {
			_ = errors.Join(unix.Fallocate(int(file.Fd()), 0, 0, reserve), file.Close())
		}
	}
	return Ample
}

// Release gives up the reserve, after a write has failed.
func (f *Folder) Release() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.release()
}

func (f *Folder) release() {
	_ = os.Remove(f.reservePath()) // it may be gone already
	f.reserved, f.measured = false, time.Time{}
}

func (f *Folder) reservePath() string { return filepath.Join(f.Path, "reserve") }

func (f *Folder) measure() int64 {
	if time.Since(f.measured) >= freshFor {
		var stat unix.Statfs_t
		f.free = 0
		f.measured = time.Now()
		if unix.Fstatfs(int(f.lock.Fd()), &stat) == nil {
			f.free = int64(stat.Bavail) * stat.Bsize
		}
	}
	return f.free
}
