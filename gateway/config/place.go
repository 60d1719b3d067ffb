package config

import "fmt"

// An entry is a key, table or list element that the file has.
type entry struct {
	name   string
	line   int // zero for an element of an inline list, which takes its list's
	keys   []*entry
	items  []*entry
	tables int // how many of the items have begun with a [[header]]
}

// key returns the entry of a key, or nil.
func (e *entry) key(name string) *entry {
	for _, child := range e.keys {
		if child.name == name {
			return child
		}
	}
	return nil
}

// addKey returns the entry of a key, which it adds if there is none.
func (e *entry) addKey(name string) *entry {
	child := e.key(name)
	if child == nil {
		child = &entry{name: name}
		e.keys = append(e.keys, child)
	}
	return child
}

// addItem does the same for an element of a list.
func (e *entry) addItem(i int) *entry {
	for len(e.items) <= i {
		e.items = append(e.items, new(entry))
	}
	return e.items[i]
}

// A place is a table or key, which the file may lack, and how to speak of it. All begin at [loader.top].
// Making one allocates nothing, since a large file has millions and few are ever spoken of.
type place struct {
	entry *entry // nil if the file lacks it
	line  int    // its own, or else that of the nearest table around it
	label label
	// missing is the first key on the way to it that the file lacks.
	missing string
}

// A label names the outermost list element around a place.
type label struct {
	list  string
	index int
	name  string
}

func (l label) String() string {
	if l.name != "" {
		return fmt.Sprintf("%s %q", l.list, l.name)
	}
	return fmt.Sprint(l.list, " ", l.index+1)
}

func (p place) into(child *entry) place {
	p.entry = child
	if child != nil && child.line != 0 {
		p.line = child.line
	}
	return p
}

func (p place) key(name string) place {
	if p.entry == nil {
		return p
	}
	child := p.entry.key(name)
	if child == nil {
		p.missing = name
	}
	return p.into(child)
}

// item returns the place of a list's element, which is spoken of by name if it has one.
func (p place) item(list string, i int, name string) place {
	at := p.key(list)
	if at.label == (label{}) {
		at.label = label{list: list, index: i, name: name}
	}
	if at.entry == nil || i >= len(at.entry.items) {
		return at.into(nil)
	}
	return at.into(at.entry.items[i])
}
