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
type Lookup struct{ records, terms cursor }

// A cursor keeps its place in the files from one read to the next.
type cursor struct {
	mu     sync.Mutex
	reads  local.Lookup
	expiry *time.Timer // nil unless it has read since the last reset
}

// Lookup returns the store's one [Lookup].
func (s *Store) Lookup() *Lookup { return &s.lookup }

// Log is [Store.Log].
func (l *Lookup) Log(id timeline.ID) ([]byte, error) {
	return read(&l.records, func() ([]byte, error) { return l.records.reads.Log(id) })
}

// WithHandle is [local.Lookup.WithHandle].
func (l *Lookup) WithHandle(handle string) ([]timeline.ID, error) {
	return read(&l.terms, func() ([]timeline.ID, error) { return l.terms.reads.WithHandle(handle) })
}

// WithCarrierKey is [local.Lookup.WithCarrierKey].
func (l *Lookup) WithCarrierKey(key string, limit int) ([]timeline.ID, error) {
	return read(&l.terms, func() ([]timeline.ID, error) { return l.terms.reads.WithCarrierKey(key, limit) })
}

func (l *Lookup) reset() {
	l.records.reset()
	l.terms.reset()
}

func read[T any](c *cursor, get func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.expiry == nil {
		c.expiry = time.AfterFunc(lookupLife, c.reset)
	}
	v, err := get()
	if err != nil {
		err = fmt.Errorf("reading the store: %w", err)
	}
	return v, err
}

func (c *cursor) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.expiry != nil {
		c.expiry.Stop()
		c.expiry = nil
		_ = c.reads.Reset() // an iterator's error has been returned by the read that met it
	}
}
