package objects

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
)

// View is an object of the file or a stored one, as it is listed.
type View struct {
	ID
	// Revision is nil for one of the file.
	Revision *Revision
	// Position is that of a route, from 1.
	Position int

	fileKeys config.Keys
}

// Keys returns its keys without its name, and with their secrets.
func (v View) Keys() (config.Keys, error) {
	if v.Revision != nil {
		return v.Revision.Keys()
	}
	keys := maps.Clone(v.fileKeys)
	delete(keys, "name")
	return keys, nil
}

// Tag returns its entity tag, given its keys as they are shown.
func (v View) Tag(shown config.Keys) (string, error) {
	if v.Revision != nil {
		return v.Revision.tag(), nil
	}
	text, err := json.Marshal(shown)
	sum := sha256.Sum256(text)
	return fmt.Sprintf(`"file-%x"`, sum[:8]), err
}

// List returns the objects of a kind: routes in the order in which they are tried, and the others by name.
func (s *Set) List(kind config.Kind) ([]View, error) {
	tables, err := s.File.Source.Tables(kind)
	if err != nil {
		return nil, err
	}
	ofFile := func(name string, index int) View {
		v := View{ID: ID{Kind: kind, Name: name}}
		if index < len(tables) {
			v.fileKeys = tables[index]
		}
		return v
	}
	var views []View
	if kind == config.RouteKind {
		for i, p := range s.orderedRoutes() {
			v := ofFile(p.name, p.index)
			if p.stored != nil {
				v = p.stored.view()
			}
			v.Position = i + 1
			views = append(views, v)
		}
		return views, nil
	}
	views = s.storedViews(kind, false)
	for i, name := range s.fileNames(kind) {
		views = append(views, ofFile(name, i))
	}
	slices.SortStableFunc(views, func(a, b View) int { return strings.Compare(a.Name, b.Name) })
	return views, nil
}

// Removed returns the objects of a kind that have been removed, by name.
func (s *Set) Removed(kind config.Kind) []View { return s.storedViews(kind, true) }

func (s *Set) storedViews(kind config.Kind, removed bool) (views []View) {
	for id, o := range s.stored {
		if id.Kind == kind && o.Removed == removed {
			views = append(views, o.view())
		}
	}
	slices.SortFunc(views, func(a, b View) int { return strings.Compare(a.Name, b.Name) })
	return views
}

func (o *stored) view() View { return View{ID: o.id, Revision: &o.Revision} }

// Find returns one object, or [ErrNotFound]. Where names clash it is the stored one, since only that can be changed.
func (s *Set) Find(id ID) (View, error) {
	if o := s.live(id); o != nil {
		v := o.view()
		if id.Kind == config.RouteKind {
			v.Position = s.position(id.Name)
		}
		return v, nil
	}
	views, err := s.List(id.Kind)
	if i := slices.IndexFunc(views, func(v View) bool { return v.ID == id }); i >= 0 {
		return views[i], nil
	}
	return View{}, cmp.Or(err, ErrNotFound)
}

// Stores reports whether an object has been made at run time, even if it has been removed since.
func (s *Set) Stores(id ID) bool { return s.stored[id] != nil }

// Problem says what keeps an object, or its namesake, from being in force on this node. It is "" if nothing does.
func (s *Set) Problem(id ID) string {
	for _, f := range s.Clashes {
		if f.Name == id.Name && slices.Contains(rivals(f.Kind), id.Kind) {
			return f.String()
		}
	}
	if faults := s.faultsOf(id); len(faults) > 0 {
		return describeFault(faults[0])
	}
	return ""
}
