// Package pricelists keeps the price lists that are stored at run time, as documents.
//
// A list may be larger than one edit, so it is written in pieces under a new version. The last edit
// switches its head to that version and removes the old pieces, so a reader never sees half a list.
package pricelists

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// Head says which pieces make a list.
type Head struct {
	Version   string    `json:"version"`
	Pieces    int       `json:"pieces"`
	ChangedAt time.Time `json:"changed_at"`
	ChangedBy string    `json:"changed_by"`
}

const (
	heads  shared.Collection[Head]   = "price-lists"
	pieces shared.Collection[[]byte] = "price-list-pieces" // named by pieceName
)

// Changed reports whether any list was stored or removed between two moments.
func Changed(before, after *shared.Documents) bool { return heads.Changed(before, after) }

// Has reports whether a list is stored.
func Has(d *shared.Documents, name string) bool { return heads.Body(d, name) != nil }

// Stored is a list that has been read.
type Stored struct {
	Head
	// List has no prices if there is a Fault.
	List  *price.List
	Fault error
}

// Set is the stored lists at one moment, by name. It never changes, and may be nil.
type Set map[string]*Stored

// With returns the set of other documents. It reads only the lists that differ.
func (s Set) With(d *shared.Documents) (next Set) {
	for name := range heads.Names(d) {
		if next == nil {
			next = make(Set)
		}
		next[name] = s.Get(d, name)
	}
	return next
}

// Get returns a list as the documents have it, or nil. It is quick if the set has the same version.
func (s Set) Get(d *shared.Documents, name string) *Stored {
	head, err := heads.Get(d, name)
	if err != nil {
		return &Stored{List: price.NewList(name, nil), Fault: err}
	}
	if head == nil {
		return nil
	}
	if known := s[name]; known != nil && known.Version == head.Version && known.Fault == nil {
		return known
	}
	entries, err := readPieces(d, head)
	if err != nil {
		err = fmt.Errorf("the stored price list %q cannot be read, so it has no prices; store it again: %w", name, err)
	}
	return &Stored{Head: *head, List: price.NewList(name, entries), Fault: err}
}

var errPieceMissing = errors.New("a piece of it is missing")

func readPieces(d *shared.Documents, head *Head) ([]price.Entry, error) {
	var all [][]byte
	for i := range head.Pieces {
		piece, err := pieces.Get(d, pieceName(head.Version, i))
		if err != nil {
			return nil, err
		}
		if piece == nil {
			return nil, errPieceMissing
		}
		all = append(all, *piece)
	}
	return decode(slices.Concat(all...))
}

func pieceName(version string, i int) string { return fmt.Sprint(version, "/", i) }
