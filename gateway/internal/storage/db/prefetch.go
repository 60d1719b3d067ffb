package db

import (
	"iter"
	"sync"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/index/local"
)

// maxPrefetched bounds the bytes of the logs that a prefetch keeps. Its transaction reads any others again.
const maxPrefetched = 32 << 20

// A Prefetch reads the store ahead of one transaction, which then has no need to. It sees only the store, so
// what it finds may be out of date. The transaction is still right: it looks in memory first, and a message
// that is stored after a prefetch's first read stays in memory until that prefetch has ended.
//
// A read that fails finds nothing and is not kept, so the transaction repeats it and reports the error.
// A prefetch has one user at a time, and ends with [Prefetch.Update] or [Prefetch.Do].
type Prefetch struct {
	db      *DB
	reading bool
	since   uint64 // the batches that had been committed at its first read

	records   map[timeline.ID]*Record // nil for a message that the store lacks
	bytes     int
	lists     map[list][]timeline.ID
	histories map[string]history // by handset
}

// A list names the stored ids under one search key.
type list struct {
	by    listKind
	value string
}

type listKind byte

const (
	byHandle listKind = iota
	byCarrierKey
)

func (l list) read(s *store.Store) ([]timeline.ID, error) {
	if l.by == byHandle {
		return s.Lookup().WithHandle(l.value)
	}
	return s.Lookup().WithCarrierKey(l.value, maxReuse)
}

// A history is the newest stored messages to a handset, as far as they were read.
type history struct {
	ids   []timeline.ID
	whole bool
}

// Prefetch begins one. It costs next to nothing until it reads.
func (d *DB) Prefetch() *Prefetch { return &Prefetch{db: d} }

// Update is [DB.Update] with what has been read.
func (p *Prefetch) Update(change func(*Tx) error) error { return p.db.update(p, change) }

// Do is [DB.Do] with what has been read.
func (p *Prefetch) Do(change func(*Tx)) { p.db.do(p, change) }

// mayRead reports false once the database has ended, for its store may then be closed.
func (p *Prefetch) mayRead() bool {
	if p.reading {
		return true
	}
	p.since, p.reading = p.db.prefetches.begin()
	p.records = make(map[timeline.ID]*Record)
	p.lists = make(map[list][]timeline.ID)
	return p.reading
}

func (p *Prefetch) close() {
	if p.reading {
		p.db.prefetches.end(p.since)
	}
}

// Load reads a message for the transaction, without folding it.
func (p *Prefetch) Load(id timeline.ID) { p.load(id) }

func (p *Prefetch) load(id timeline.ID) *Record {
	if r, known := p.records[id]; known || !p.mayRead() {
		return r
	}
	log, err := p.db.Store.Lookup().Log(id)
	r := storedRecord(id, log)
	if err == nil && p.bytes < maxPrefetched {
		p.records[id] = r
		p.bytes += len(log)
	}
	return r
}

// Message implements [Reader].
func (p *Prefetch) Message(id timeline.ID) *Record {
	r := p.load(id)
	if r == nil || r.expand() != nil {
		return nil
	}
	return r
}

// WithHandle implements [Reader].
func (p *Prefetch) WithHandle(handle string) iter.Seq[*Record] {
	return withHandle(p, p.storedIDs(list{by: byHandle, value: handle}), handle)
}

// StoredWithCarrierKey implements [Reader].
func (p *Prefetch) StoredWithCarrierKey(key string) []timeline.ID {
	return p.storedIDs(list{by: byCarrierKey, value: key})
}

func (p *Prefetch) storedIDs(l list) []timeline.ID {
	if ids, known := p.lists[l]; known || !p.mayRead() {
		return ids
	}
	ids, err := l.read(p.db.Store)
	if err != nil {
		return nil
	}
	p.lists[l] = ids
	return ids
}

// SentTo implements [Reader].
func (p *Prefetch) SentTo(handset string, limit int) iter.Seq[*Record] {
	ids := func(yield func(timeline.ID, error) bool) {
		if !p.mayRead() {
			return
		}
		if p.histories == nil {
			p.histories = make(map[string]history)
		}
		var h history
		defer func() { p.histories[handset] = h }()
		for id, err := range local.WithRecipient(p.db.Store.Reader(), handset) {
			if err != nil {
				return
			}
			h.ids = append(h.ids, id)
			if !yield(id, nil) {
				return
			}
		}
		h.whole = true
	}
	return sentTo(p, ids, handset, limit, nil) // ids yields no error
}

// prefetches are those that are reading. They have a lock of their own, so that a prefetch waits for no transaction.
type prefetches struct {
	mu      sync.Mutex
	commits uint64         // how many batches have been committed to the store
	since   map[uint64]int // how many prefetches began after that many
	closed  bool
	running sync.WaitGroup
}

func (ps *prefetches) begin() (since uint64, ok bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.closed {
		return 0, false
	}
	if ps.since == nil {
		ps.since = make(map[uint64]int)
	}
	ps.since[ps.commits]++
	ps.running.Add(1)
	return ps.commits, true
}

func (ps *prefetches) end(since uint64) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.since[since]--
	if ps.since[since] == 0 {
		delete(ps.since, since)
	}
	ps.running.Done()
}

// countCommit notes a batch that the store now has.
func (ps *prefetches) countCommit() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.commits++
}

// unseen returns how many of the last batches some prefetch may have missed.
func (ps *prefetches) unseen() int {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	oldest := ps.commits
	for since := range ps.since {
		oldest = min(oldest, since)
	}
	return int(ps.commits - oldest)
}

// close returns once no prefetch reads the store, or ever will.
func (ps *prefetches) close() {
	ps.mu.Lock()
	ps.closed = true
	ps.mu.Unlock()
	ps.running.Wait()
}
