package objects

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// MaxSize bounds an object's keys as JSON. One edit must hold it twice, as it is and as it was.
const MaxSize = 200 << 10

// keptRevisions is how many an object has, with its latest.
const keptRevisions = 20

// tag returns the revision's entity tag.
func (r *Revision) tag() string { return `"` + strconv.Itoa(r.Number) + `"` }

// Revisions returns those that are kept of an object, newest first.
func Revisions(d *shared.Documents, id ID) (all []*Revision, err error) {
	r, err := latest.Get(d, id.document())
	for r != nil && err == nil {
		all = append(all, r)
		r, err = earlier.Get(d, id.revisionDocument(r.Number-1))
	}
	return all, err
}

// restored returns the keys of an earlier revision. A password that has been replaced does not come back with them.
func restored(d *shared.Documents, c Change, current config.Keys) (config.Keys, error) {
	all, err := Revisions(d, c.ID)
	if err != nil {
		return nil, err
	}
	for _, r := range all {
		keys, err := r.Keys()
		if err != nil {
			return nil, err
		}
		if current == nil {
			current = keys // as it was when it was removed
		}
		if r.Number == c.Restore && r.Removed {
			return nil, ConflictError(fmt.Sprintf("revision %d is the removal of %v; choose an earlier one", r.Number, c.ID))
		} else if r.Number == c.Restore {
			return withSigningKey(keys.WithPasswordsOf(c.Kind, current), current, ""), nil
		}
	}
	return nil, ErrNoRevision
}

// revise returns the documents that make the keys an object's latest revision.
func (s *Set) revise(d *shared.Documents, c Change, keys config.Keys) (documents []shared.Document, err error) {
	next := Revision{Number: 1, At: c.At.UTC().Truncate(time.Millisecond), By: c.By, Removed: c.Remove, ToFile: c.Remove && c.ToFile}
	if !c.Remove {
		if next.RawKeys, err = json.Marshal(keys); err != nil {
			return nil, err
		}
	}
	if len(next.RawKeys) > MaxSize {
		return nil, invalid(c.ID, []config.Fault{{Text: fmt.Sprintf("its keys take more than %d KiB as JSON; split it", MaxSize>>10)}})
	}
	if old := s.stored[c.ID]; old != nil {
		next.Number = old.Number + 1
		documents = append(documents, shared.Document{Collection: string(earlier), Name: c.revisionDocument(old.Number), Body: old.body})
	}
	if oldest := c.revisionDocument(next.Number - keptRevisions); earlier.Body(d, oldest) != nil {
		documents = append(documents, earlier.Remove(oldest))
	}
	document, err := latest.Put(c.document(), next)
	return append(documents, document), err
}
