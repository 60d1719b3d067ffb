package objects

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

// File is a configuration file as it was loaded. Source may be nil.
type File struct {
	Config *config.Config
	Source *config.Source
}

// Set is a file and the stored objects at one moment. It never changes.
type Set struct {
	File File
	// Config has the objects that are in force. If none is stored, it is the file's own.
	Config *config.Config
	// Clashes are about names that both the file and a stored object have, and Faults about all else that does not fit.
	// Each says what is left out of Config.
	Clashes, Faults []config.Fault
	// Warnings are those that the file alone does not give.
	Warnings []string

	documents *shared.Documents
	stored    map[ID]*stored
	routes    []routePlace    // nil while nothing is stored
	displaced map[ID]bool     // the stored objects that have lost their name to the file
	lostNames map[string]bool // of the file's accounts and operators that have lost theirs
	// proposed is what the last change that was decided on leads to. It spares a second merge when that change comes into force.
	proposed atomic.Pointer[Set]
}

// stored is a document that has been read. Sets share it for as long as the document stays the same.
type stored struct {
	Revision
	id     ID
	body   json.RawMessage
	object *config.Object // nil if it is removed or has faults
	faults []config.Fault
}

func readStored(id ID, body json.RawMessage) *stored {
	s := &stored{id: id, body: body}
	var keys config.Keys
	err := json.Unmarshal(body, &s.Revision)
	if err == nil {
		keys, err = s.Keys()
	}
	switch {
	case err != nil || !slices.Contains(config.Kinds(), id.Kind):
		s.faults = []config.Fault{{Kind: id.Kind, Name: id.Name, Text: "this version of smsgw cannot read it"}}
	case !s.Removed:
		s.object, s.faults = config.NewObject(id.Kind, id.Name, keys)
	}
	return s
}

// New returns the set of a file alone.
func New(file File) *Set {
	return &Set{File: file, Config: file.Config, documents: new(shared.Documents)}
}

// With returns the set of another file or other documents. Its time grows with the number of objects.
func (s *Set) With(file File, d *shared.Documents) *Set {
	for _, known := range []*Set{s, s.proposed.Load()} {
		if known != nil && known.File == file && !Changed(known.documents, d) {
			return known
		}
	}
	next := &Set{File: file, Config: file.Config, documents: d, stored: make(map[ID]*stored, len(s.stored)+1)}
	for name := range latest.Names(d) {
		id := idOf(name)
		body := latest.Body(d, name)
		if old := s.stored[id]; old != nil && bytes.Equal(old.body, body) {
			next.stored[id] = old
		} else {
			next.stored[id] = readStored(id, body)
		}
	}
	if len(next.stored) > 0 {
		next.merge()
	}
	return next
}

func (s *Set) merge() {
	file := s.resolveClashes()
	s.routes = s.placeRoutes()
	var all []*stored
	for _, o := range s.stored {
		s.Faults = append(s.Faults, o.faults...)
		if o.object != nil && o.id.Kind != config.RouteKind && !s.displaced[o.id] {
			all = append(all, o)
		}
	}
	slices.SortFunc(all, func(a, b *stored) int { return cmp.Compare(a.id.Name, b.id.Name) })
	objects := make([]*config.Object, len(all))
	for i, o := range all {
		objects[i] = o.object
	}
	fileRoutesBefore := make(map[string]int)
	passed := 0
	for _, r := range s.routes {
		if r.stored == nil {
			passed++
		} else if r.stored.object != nil && !s.displaced[r.stored.id] {
			objects = append(objects, r.stored.object)
			fileRoutesBefore[r.name] = passed
		}
	}

	merged, faults := config.Merge(file, objects, fileRoutesBefore)
	s.Warnings = merged.Warnings
	merged.Warnings = file.Warnings
	s.Config = merged
	s.Faults = append(s.Faults, faults...)
	slices.SortStableFunc(s.Faults, func(a, b config.Fault) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
}

// live returns a stored object that has not been removed, or nil.
func (s *Set) live(id ID) *stored {
	if o := s.stored[id]; o != nil && !o.Removed {
		return o
	}
	return nil
}

// IsStored reports whether an object was made at run time, and has not been removed.
func (s *Set) IsStored(id ID) bool { return s.live(id) != nil }

// Problems says of each clash and fault what it is and what comes of it.
func (s *Set) Problems() (problems []string) {
	for _, clash := range s.Clashes {
		problems = append(problems, clash.String())
	}
	for _, f := range s.Faults {
		problems = append(problems, describeFault(f))
	}
	return problems
}

func describeFault(f config.Fault) string {
	if f.Kind == "" {
		return "with the objects that were made at run time: " + f.Text
	}
	return ID{Kind: f.Kind, Name: f.Name}.String() + " was made at run time, and cannot be used with this file: " + f.Text
}

// CheckReload refuses a new file that has a clash, or that would put out of force what is in force with the old one.
func (s *Set) CheckReload(old *Set) error {
	var reasons []string
	for _, clash := range s.Clashes {
		reasons = append(reasons, clash.String())
	}
	for _, f := range slices.Concat(s.faultsSince(old), s.lostPriceLists(old)) {
		reasons = append(reasons, describeFault(f))
	}
	if reasons != nil {
		return &config.Error{Faults: reasons[:min(len(reasons), maxReported)]}
	}
	return nil
}

// maxReported is the most faults that one error has.
const maxReported = 20

// faultsSince returns the faults that an earlier set does not have.
func (s *Set) faultsSince(old *Set) []config.Fault {
	known := make(map[config.Fault]bool, len(old.Faults))
	for _, f := range old.Faults {
		known[f] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Faults), func(f config.Fault) bool { return known[f] })
}
