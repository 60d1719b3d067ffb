package store

import (
	"fmt"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/index/local"
)

// lookupLife is how long an idle [Lookup] may keep files that Pebble has replaced.
const lookupLife = 50 * time.Millisecond

// Lookup makes the point reads of the delivery path, which come in runs. It sees every
// committed batch. Its callers wait for each other, so searches read apart from it.
type Lookup struct {
	mu     sync.Mutex
	reads  local.Lookup
	expiry *time.Timer // nil unless it has read since the last reset
}

// Lookup returns the store's one [Lookup].
func (s *Store) Lookup() *Lookup { return &s.lookup }

// Log is [Store.Log].
func (l *Lookup) Log(id timeline.ID) ([]byte, error) {
	return read(l, func() ([]byte, error) { return l.reads.Log(id) })
}

// WithHandle is [local.Lookup.WithHandle].
func (l *Lookup) WithHandle(handle string) ([]timeline.ID, error) {
	return read(l, func() ([]timeline.ID, error) { return l.reads.WithHandle(handle) })
}

// WithCarrierKey is [local.Lookup.WithCarrierKey].
func (l *Lookup) WithCarrierKey(key string, limit int) ([]timeline.ID, error) {
	return read(l, func() ([]timeline.ID, error) { return l.reads.WithCarrierKey(key, limit) })
}

func read[T any](l *Lookup, get func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.expiry == nil {
		l.expiry = time.AfterFunc(lookupLife, l.reset)
	}
	v, err := get()
	if err != nil {
		err = fmt.Errorf("reading the store: %w", err)
	}
	return v, err
}

func (l *Lookup) reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.expiry != nil {
		l.expiry.Stop()
		l.expiry = nil
		_ = l.reads.Reset() // an iterator's error has been returned by the read that met it
	}
}
