// Package form turns a table of the configuration's schema into the fields of a form, and a posted form back into keys.
//
// It judges no value. What cannot be read as its key's type is passed on as text, for the gateway's one check to explain.
// A field that comes back as it was shown leaves its key exactly as it is stored.
package form

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
)

// Key describes one of the configuration.
type Key = config.KeyInfo

// Control is how a field is drawn.
type Control string

// The controls.
const (
	Line     Control = "line"
	Lines    Control = "lines"
	Password Control = "password"
	Choice   Control = "choice"
	Checkbox Control = "checkbox"
)

// A Field is one key that holds a value, a list of values or a map of them.
type Field struct {
	Key
	Path    string // its name in the form and in faults, such as service[0].text
	Control Control
	Value   string
	// Hidden is set if a secret is stored that the form cannot show, and Cleared if the user has asked to remove it.
	Hidden, Cleared bool
}

// A Table is the fields of the object itself, or of a table within it.
type Table struct {
	Key
	Path   string
	Fields []Field
	Tables []Table // those within it
	Rows   []Table // if it is a list of tables: the stored ones, and empty ones to fill in
	IsSet  bool
}

// spareRows are offered at the end of a list of tables. Saving brings more.
const spareRows = 2

// New returns the form for an object's keys. secrets are the paths of the secrets that it has.
func New(schema []Key, keys config.Keys, secrets []string) Table {
	return newTable(Key{Keys: schema}, "", keys, secrets)
}

func newTable(table Key, path string, values map[string]any, secrets []string) Table {
	t := Table{Key: table, Path: path, IsSet: values != nil}
	for _, k := range editable(table) {
		here := join(path, k.Name)
		switch value := values[k.Name]; {
		case k.Keys == nil:
			t.Fields = append(t.Fields, newField(k, here, value, secrets))
		case k.List:
			t.Tables = append(t.Tables, newList(k, here, value, secrets))
		default:
			t.Tables = append(t.Tables, newTable(k, here, asTable(value), secrets))
		}
	}
	return t
}

func newList(k Key, path string, value any, secrets []string) Table {
	items, _ := value.([]any)
	list := Table{Key: k, Path: path, IsSet: len(items) > 0}
	for i, item := range slices.Concat(items, make([]any, spareRows)) {
		list.Rows = append(list.Rows, newTable(k, rowPath(path, i), asTable(item), secrets))
	}
	return list
}

func newField(k Key, path string, value any, secrets []string) Field {
	f := Field{Key: k, Path: path, Control: Line, Value: shown(k, value)}
	if k.Secret && slices.Contains(secrets, path) {
		f.Hidden = value == nil || value == ""
		f.Cleared = value == ""
	}
	switch {
	case k.List, k.Type == "map", strings.Contains(f.Value, "\n"):
		f.Control = Lines
	case k.Type == "boolean":
		f.Control = Checkbox
	case k.Enum != nil:
		f.Control = Choice
		if f.Value != "" && !slices.Contains(k.Enum, f.Value) { // the check allows other cases and spaces
			f.Enum = append(slices.Clone(k.Enum), f.Value)
		}
	case k.Secret && (strings.Contains(k.Name, "password") || strings.Contains(k.Name, "secret")):
		f.Control = Password
	}
	return f
}

// editable returns a table's keys, without those that only the file can have.
func editable(table Key) []Key {
	return slices.DeleteFunc(slices.Clone(table.Keys), func(k Key) bool { return k.Local })
}

// asTable also reads a name that stands for a table, as a route's carrier may.
func asTable(value any) map[string]any {
	if name, ok := value.(string); ok {
		return map[string]any{"name": name}
	}
	table, _ := value.(map[string]any)
	return table
}

func join(table, name string) string { return strings.TrimPrefix(table+"."+name, ".") }

func rowPath(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// Split divides the keys into those that are named or set, with the named ones first and in that order, and the rest.
func (t Table) Split(usual []string) (first, rest Table) {
	rank := func(name string) int {
		if i := slices.Index(usual, name); i >= 0 {
			return i
		}
		return len(usual)
	}
	for _, f := range t.Fields {
		if slices.Contains(usual, f.Name) || f.Required || f.Hidden || f.Value != shown(f.Key, nil) {
			first.Fields = append(first.Fields, f)
		} else {
			rest.Fields = append(rest.Fields, f)
		}
	}
	slices.SortStableFunc(first.Fields, func(a, b Field) int { return rank(a.Name) - rank(b.Name) })
	for _, within := range t.Tables {
		if slices.Contains(usual, within.Name) || within.Required || within.IsSet {
			first.Tables = append(first.Tables, within)
		} else {
			rest.Tables = append(rest.Tables, within)
		}
	}
	return first, rest
}

// Paths returns those of all its fields and tables.
func (t Table) Paths() (paths []string) {
	for _, f := range t.Fields {
		paths = append(paths, f.Path)
	}
	for _, within := range slices.Concat(t.Tables, t.Rows) {
		paths = append(append(paths, within.Path), within.Paths()...)
	}
	return paths
}
