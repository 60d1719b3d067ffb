package shared

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
)

// DocumentsFrom is the first format that has documents.
const DocumentsFrom = 2

// Why documents were not written.
var (
	ErrOldFormat = errors.New("this can be done once every node of the cluster has been upgraded")
	ErrOvertaken = errors.New("another change came first")
	ErrTooLarge  = errors.New("one change can hold at most 512 KiB, in at most 1,000 documents")
)

// A Document is a named JSON value. Every node keeps all of them in memory, so their number must not grow with the traffic.
type Document struct {
	Collection string          `json:"collection"` // without a slash
	Name       string          `json:"name"`
	Body       json.RawMessage `json:"body,omitempty"`
}

// Path tells d from every other document.
func (d Document) Path() string { return d.Collection + "/" + d.Name }

// Removes reports whether d stands for the document's removal.
func (d Document) Removes() bool { return len(d.Body) == 0 }

// Documents are all documents at one moment. They never change, and the zero value has none.
type Documents struct {
	// Position is that of the shared log at that moment, or zero if it is not known.
	Position uint64

	collections map[string]*bodies
}

// bodies are those of one collection. It is shared by all the moments in which that collection is the same.
type bodies struct{ byName map[string]json.RawMessage }

func (d *Documents) bodiesOf(collection string) map[string]json.RawMessage {
	if b := d.collections[collection]; b != nil {
		return b.byName
	}
	return nil
}

// With returns the documents as they are after some changes. Its time grows with the size of the collections that those touch.
func (d *Documents) With(changes ...Document) *Documents {
	next := &Documents{collections: make(map[string]*bodies, len(d.collections))}
	maps.Copy(next.collections, d.collections)
	for _, c := range changes {
		b := next.collections[c.Collection]
		if b == d.collections[c.Collection] {
			b = &bodies{byName: make(map[string]json.RawMessage, len(d.bodiesOf(c.Collection)))}
			maps.Copy(b.byName, d.bodiesOf(c.Collection))
			next.collections[c.Collection] = b
		}
		if c.Removes() {
			delete(b.byName, c.Name)
		} else {
			b.byName[c.Name] = c.Body
		}
	}
	return next
}

// All yields the documents in no order.
func (d *Documents) All() iter.Seq[Document] {
	return func(yield func(Document) bool) {
		for collection, b := range d.collections {
			for name, body := range b.byName {
				if !yield(Document{Collection: collection, Name: name, Body: body}) {
					return
				}
			}
		}
	}
}

// A Collection is the name of the documents whose bodies are a T. Both are stored, so T may gain fields but never changes one.
type Collection[T any] string

// Put returns the change that stores a value.
func (c Collection[T]) Put(name string, value T) (Document, error) {
	body, err := json.Marshal(value)
	return Document{Collection: string(c), Name: name, Body: body}, err
}

// Remove returns the change that removes a document.
func (c Collection[T]) Remove(name string) Document {
	return Document{Collection: string(c), Name: name}
}

// Get returns the value of a document, or nil if there is none.
func (c Collection[T]) Get(d *Documents, name string) (*T, error) {
	body := c.Body(d, name)
	if body == nil {
		return nil, nil
	}
	value := new(T)
	if err := json.Unmarshal(body, value); err != nil {
		return nil, fmt.Errorf("reading the document %s/%s: %w", c, name, err)
	}
	return value, nil
}

// Body returns a document as it is stored, or nil. The caller must not change it.
func (c Collection[T]) Body(d *Documents, name string) json.RawMessage {
	return d.bodiesOf(string(c))[name]
}

// Names yields the names of the collection's documents, in no order.
func (c Collection[T]) Names(d *Documents) iter.Seq[string] { return maps.Keys(d.bodiesOf(string(c))) }

// Changed reports whether the collection differs between two moments. Between those of one journal it takes no time, unless it was written.
func (c Collection[T]) Changed(before, after *Documents) bool {
	same := func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }
	return before.collections[string(c)] != after.collections[string(c)] && !maps.EqualFunc(before.bodiesOf(string(c)), after.bodiesOf(string(c)), same)
}
