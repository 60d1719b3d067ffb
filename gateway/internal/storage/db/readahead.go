package db

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

const (
	// A queue's read-ahead doubles between these sizes while the queue keeps running out.
	minReadAhead = 16
	maxReadAhead = 1024
	// readAheadPause is the time without a read after which it is small again.
	readAheadPause = time.Second
	// readAheadTime is how long before it is due a message may be read.
	readAheadTime = 100 * time.Millisecond
	// maxReadAheadBytes bounds the logs that wait in all queues. Past it, each gets only its first message.
	maxReadAheadBytes = 32 << 20
)

// readAhead is how a queue's messages are brought from the store before they are asked for.
type readAhead struct {
	size        int
	at          timeline.Time // of the last read
	ranOut      bool          // since then
	firstStored store.Place   // the first place that was stored since then, which that read may have missed
}

// A queueRead is what one queue wants from the store, and then what it has got.
type queueRead struct {
	queue *Queue
	size  int
	until timeline.Time
	ids   []timeline.ID // of places in memory

	from, next store.Place // from is the end if no places are wanted
	places     []store.Place
}

// ReadAhead reads the first messages of the queues that need it. The writer does that before each frame.
func (d *DB) ReadAhead() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.readAhead()
}

// readAhead gives up the lock while it reads.
func (d *DB) readAhead() {
	tx := d.begin(nil)
	var reads []*queueRead
	for q := range tx.Queues() {
		if read := q.wants(tx); read != nil {
			reads = append(reads, read)
		}
	}
	if len(reads) == 0 {
		return
	}
	room := maxReadAheadBytes - d.memory.readAheadBytes
	d.mu.Unlock()
	p := d.Prefetch()
	var err error
	for i := 0; i < len(reads) && err == nil && p.mayRead(); i++ {
		err = reads[i].read(p, room)
	}
	d.mu.Lock()
	d.fail(err)
	for id, r := range p.records {
		d.memory.addReadAhead(id, r)
	}
	for _, read := range reads {
		read.queue.extend(read)
	}
	p.close()
	d.releaseCommitted()
}

// wants returns nil if the queue's first message is at hand. Only a timer is left unread until it is due.
func (q *Queue) wants(tx *Tx) *queueRead {
	a := &q.ahead
	ranOut := a.ranOut
	a.ranOut = false
	until := tx.now.Add(readAheadTime)
	if q.Task == timeline.Timer && q.Due() > until {
		return nil
	}
	if _, known := q.first(); known {
		return nil
	}
	if tx.now > a.at.Add(readAheadPause) {
		a.size = minReadAhead
	} else if ranOut {
		a.size = min(2*a.size, maxReadAhead)
	}
	a.at = tx.now
	a.firstStored = store.End()

	read := &queueRead{queue: q, size: a.size, until: max(until, q.Due()), from: store.End()}
	if len(q.fetched) == 0 {
		read.from = q.next
	}
	front := q.front()
	for _, places := range [...][]store.Place{q.near, q.fetched} {
		for _, p := range places[:min(len(places), a.size)] {
			if _, known := tx.known(p.ID); known || p.Due > read.until {
				continue
			}
			if p == front {
				read.ids = slices.Insert(read.ids, 0, p.ID)
			} else {
				read.ids = append(read.ids, p.ID)
			}
		}
	}
	return read
}

// read takes the first message, and the others while the prefetch has less than room.
func (read *queueRead) read(p *Prefetch, room int) (err error) {
	if read.from != store.End() {
		read.places, read.next, err = p.db.Store.Places(read.queue.Lane, read.from, read.size)
		if err != nil {
			return err
		}
	}
	for _, place := range read.places {
		if place.Due <= read.until {
			read.ids = append(read.ids, place.ID)
		}
	}
	for i, id := range read.ids {
		if i > 0 && p.bytes >= room {
			break
		}
		log, err := p.db.Store.Lookup().Log(id)
		if err != nil && !damage.Is(err) { // the queue passes over one that is set aside, as over one that is gone
			return err
		}
		p.records[id] = storedRecord(id, log)
		p.bytes += len(log)
	}
	return nil
}

// extend takes the places that were read, but for those after one that was stored meanwhile.
func (q *Queue) extend(read *queueRead) {
	if read.from == store.End() || read.next == (store.Place{}) {
		return
	}
	q.fetched, q.next = read.places, read.next
	q.stored(q.ahead.firstStored)
}

func (m *memory) addReadAhead(id timeline.ID, r *Record) {
	if m.records[id] != nil {
		return // what was read may be out of date
	}
	m.dropReadAhead(id)
	m.readAhead[id] = r
	if r != nil {
		m.readAheadBytes += r.stored
	}
}

func (m *memory) dropReadAhead(id timeline.ID) {
	if len(m.readAhead) == 0 {
		return
	}
	if r := m.readAhead[id]; r != nil {
		m.readAheadBytes -= r.stored
	}
	delete(m.readAhead, id)
}
