package sharing

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

// Documents keeps each document as a record of one journal, which is what puts it into a backup.
//
// What is applied comes into force only at the end of a catch-up, because compaction
// may have parted and reordered the documents that one edit wrote together.
type Documents struct {
	db      *db.DB
	inForce atomic.Pointer[shared.Documents]

	published bool // at least once

	mu      sync.Mutex
	records map[string]documentRecord // by path
	applied []shared.Document         // and not yet in force
}

type documentRecord struct {
	id   timeline.ID
	body []byte
}

// LoadDocuments reads the documents of a recovered database. It must not be called in a transaction.
func LoadDocuments(ctx context.Context, d *db.DB) (*Documents, error) {
	documents := &Documents{db: d, records: make(map[string]documentRecord)}
	var all []shared.Document
	stored := local.Index{DB: d.Store.Reader(), Source: d}
	for m, err := range stored.All(ctx, index.Query{State: timeline.InForce}) {
		if err != nil {
			return nil, fmt.Errorf("reading what was set at run time: %w", err)
		}
		collection, name, _ := strings.Cut(m.Origin.Name, "/")
		body := bytes.Clone(m.Origin.Raw)
		all = append(all, shared.Document{Collection: collection, Name: name, Body: body})
		documents.records[m.Origin.Name] = documentRecord{id: m.ID, body: body}
	}
	documents.inForce.Store(new(shared.Documents).With(all...))
	return documents, nil
}

// InForce returns the documents as they stood after the last catch-up.
func (d *Documents) InForce() *shared.Documents { return d.inForce.Load() }

// Prefetch reads what [Documents.Apply] will need.
func (d *Documents) Prefetch(p *db.Prefetch, change shared.Document) {
	d.mu.Lock()
	old, exists := d.records[change.Path()]
	d.mu.Unlock()
	if exists {
		p.Load(old.id)
	}
}

// Apply replaces or removes a document's record, unless it is so already.
func (d *Documents) Apply(tx *db.Tx, change shared.Document) {
	d.mu.Lock()
	defer d.mu.Unlock()
	path := change.Path()
	old, exists := d.records[path]
	if bytes.Equal(old.body, change.Body) {
		return
	}
	d.applied = append(d.applied, change)
	if exists {
		delete(d.records, path)
		if r := tx.Message(old.id); r != nil {
			tx.Discard(r)
		}
	}
	if !change.Removes() {
		r := tx.New()
		d.records[path] = documentRecord{id: r.ID, body: change.Body}
		tx.Record(r, timeline.Event{Kind: timeline.KindDocument, Envelope: new(timeline.Envelope), Name: path, Raw: change.Body})
	}
}

// Publish puts in force what has been applied up to a position of the log. It calls changed
// if there was any, and also the first time, when the position becomes known. It has one caller at a time.
func (d *Documents) Publish(position uint64, changed func(*shared.Documents)) {
	d.mu.Lock()
	applied := d.applied
	d.applied = nil
	d.mu.Unlock()
	if len(applied) == 0 && d.published {
		return
	}
	d.published = true
	next := d.InForce().With(applied...)
	next.Position = position
	d.inForce.Store(next)
	changed(next)
}
