package store

import (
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
	store   *Store
	records cursor[*local.RecordLookup]
	terms   cursor[*local.TermLookup]
}

// A cursor shares a reader that keeps its place in the files, and resets it when it has been idle.
type cursor[Reader interface{ Reset() error }] struct {
	mu     sync.Mutex
	reader Reader
	expiry *time.Timer // nil unless it has read since the last reset
}

// Lookup returns the store's one [Lookup].
func (s *Store) Lookup() *Lookup { return &s.lookup }

// Log is [Store.Log].
func (l *Lookup) Log(id timeline.ID) ([]byte, error) {
	log, err := l.records.acquire().Log(id)
	return log, l.store.recordError(id, l.records.release(err))
}

// WithHandle is [local.TermLookup.WithHandle].
func (l *Lookup) WithHandle(handle string) ([]timeline.ID, error) {
	ids, err := l.terms.acquire().WithHandle(handle)
	return ids, l.store.ReadError(l.terms.release(err))
}

// WithCarrierKey is [local.TermLookup.WithCarrierKey].
func (l *Lookup) WithCarrierKey(key string, limit int) ([]timeline.ID, error) {
	ids, err := l.terms.acquire().WithCarrierKey(key, limit)
	return ids, l.store.ReadError(l.terms.release(err))
}

func (l *Lookup) reset() {
	l.records.reset()
	l.terms.reset()
}

// acquire returns the reader for one read, which release must follow.
func (c *cursor[Reader]) acquire() Reader {
	c.mu.Lock()
	if c.expiry == nil {
		c.expiry = time.AfterFunc(lookupLife, c.reset)
	}
	return c.reader
}

// release takes the read's error and returns it. A reader that has failed has lost its place.
func (c *cursor[Reader]) release(err error) error {
	defer c.mu.Unlock()
	if err != nil {
		_ = c.reader.Reset() // it returns err again
	}
	return err
}

func (c *cursor[Reader]) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.expiry != nil {
		c.expiry.Stop()
		c.expiry = nil
		_ = c.reader.Reset() // an iterator's error has been returned by the read that met it
	}
}
