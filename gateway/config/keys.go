package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Kind is a kind of table that can also be made at run time. Its value is the table's name in the file.
type Kind string

// The kinds.
const (
	AccountKind  Kind = "account"
	CarrierKind  Kind = "carrier"
	RouteKind    Kind = "route"
	OperatorKind Kind = "operator"
)

// Kinds returns them all.
func Kinds() []Kind { return []Kind{AccountKind, CarrierKind, RouteKind, OperatorKind} }

// list returns the kind's key in [Config].
func (k Kind) list() *key {
	list, _ := fieldByKey(reflect.TypeFor[Config](), string(k))
	return list
}

func (k Kind) table() reflect.Type { return k.list().Type.Elem() }

// Fault is something that is wrong with an object.
type Fault struct {
	Kind Kind // empty if the fault is about no one object
	Name string
	Key  string // such as receipts.pattern or service[0].text; empty if it is about the whole object
	Text string
}

func (f Fault) String() string {
	if f.Kind == "" {
		return f.Text
	}
	return fmt.Sprintf("%s %q: %s", f.Kind, f.Name, f.Text)
}

// Keys are the keys of one table as they were given, without defaults. The struct of its kind is their schema.
// A value is a string, a bool, a [json.Number], a []any or a map[string]any. A change may also have nil, which removes a key.
// Keys are never changed in place, but by [Keys.SetText].
type Keys map[string]any

// UnmarshalJSON keeps numbers as they were written.
func (ks *Keys) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var table map[string]any
	err := decoder.Decode(&table)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return errors.New("the keys must be a JSON object")
	}
	*ks = table
	return err
}

// Normalize spells each key as the schema does. It refuses those that are unknown, and those that name a file or a variable.
func (ks Keys) Normalize(kind Kind) (Keys, []Fault) {
	var n normalizer
	return n.table(kind.table(), "", ks), n.faults
}

type normalizer struct {
	inFile bool // so it may name files and variables
	faults []Fault
}

func (n *normalizer) fault(path, text string) {
	if len(n.faults) < maxFaults {
		n.faults = append(n.faults, Fault{Key: path, Text: text})
	}
}

func (n *normalizer) table(t reflect.Type, path string, typed map[string]any) map[string]any {
	table := make(map[string]any, len(typed))
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		value := typed[name]
		if t.Kind() == reflect.Map {
			table[name] = n.value(t.Elem(), joinPath(path, name), value)
			continue
		}
		k, known := fieldByKey(t, name)
		if !known {
			n.fault(joinPath(path, name), unknownKeyOf(t, name))
			continue
		}
		here := joinPath(path, k.name)
		if _, repeated := table[k.name]; repeated {
			n.fault(here, k.name+" is given twice; remove one of the two")
		} else if k.isLocal() && !n.inFile && value != nil {
			n.fault(here, k.name+" names a file or a variable on the gateway's machine, so it can be set only in the configuration file")
		}
		table[k.name] = n.value(k.Type, here, value)
	}
	return table
}

// value goes no deeper than the schema does. A single value of the wrong type is left for the loader to explain.
func (n *normalizer) value(t reflect.Type, path string, typed any) any {
	t = pointee(t)
	switch v := typed.(type) {
	case map[string]any:
		if isTable(t) {
			return n.table(t, path, v)
		}
	case []any:
		if t.Kind() == reflect.Slice && !slices.Contains(v, nil) {
			list := make([]any, len(v))
			for i, item := range v {
				list[i] = n.value(t.Elem(), itemPath(path, i), item)
			}
			return list
		}
	case int64:
		return json.Number(strconv.FormatInt(v, 10))
	case float64:
		return json.Number(strconv.FormatFloat(v, 'f', -1, 64))
	case nil:
		return nil
	case string, bool, json.Number:
		if !isTable(t) || readsText(t) {
			return v
		}
	}
	cure := describeType(t)
	if t.Kind() == reflect.Slice {
		cure += ", with no null in it"
	} else if isTable(t) {
		cure = "a table of keys, in {braces}"
	}
	n.fault(path, path+" must be "+cure)
	return nil
}

// isLocal reports whether the key names a file or an environment variable.
func (k *key) isLocal() bool {
	return k.isPath || k.secret != "" || strings.HasSuffix(k.name, "_file") || strings.HasSuffix(k.name, "_env")
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func joinPath(table, name string) string {
	if table == "" {
		return name
	}
	return table + "." + name
}

func itemPath(list string, i int) string { return list + "[" + strconv.Itoa(i) + "]" }

// patch applies a merge patch.
func (ks Keys) patch(patch Keys) Keys {
	patched := make(Keys, len(ks)+len(patch))
	maps.Copy(patched, ks)
	for name, value := range patch {
		switch v := value.(type) {
		case nil:
			delete(patched, name)
		case map[string]any:
			old, _ := patched[name].(map[string]any)
			patched[name] = map[string]any(Keys(old).patch(v))
		default:
			patched[name] = v
		}
	}
	return patched
}

// A leaf is a value that is neither a table nor a list, and what the schema says of it.
type leaf struct {
	key      *key
	path     string
	isSecret bool
	isItem   bool // of a list or a map, or within one
	value    any
}

// mapLeaves returns normalized keys with each leaf replaced, in a fixed order. It leaves out unknown keys, and those that become nil.
func (ks Keys) mapLeaves(t reflect.Type, replace func(leaf) any) Keys {
	return mapTable(t, leaf{}, ks, replace)
}

func mapTable(t reflect.Type, at leaf, table map[string]any, replace func(leaf) any) map[string]any {
	mapped := make(map[string]any, len(table))
	for _, name := range slices.Sorted(maps.Keys(table)) {
		here := leaf{key: at.key, path: joinPath(at.path, name), isItem: at.isItem, value: table[name]}
		var value any
		if t.Kind() == reflect.Map {
			here.isItem = true
			value = mapValue(t.Elem(), here, replace)
		} else if k, known := fieldByKey(t, name); known {
			here.key = k
			value = mapValue(k.Type, here, replace)
		}
		if value != nil {
			mapped[name] = value
		}
	}
	return mapped
}

func mapValue(t reflect.Type, at leaf, replace func(leaf) any) any {
	t = pointee(t)
	switch v := at.value.(type) {
	case nil:
		return nil
	case map[string]any:
		return mapTable(t, at, v, replace)
	case []any:
		if t.Kind() != reflect.Slice {
			return nil
		}
		list := make([]any, 0, len(v))
		for i, item := range v {
			if mapped := mapValue(t.Elem(), leaf{key: at.key, path: itemPath(at.path, i), isItem: true, value: item}, replace); mapped != nil {
				list = append(list, mapped)
			}
		}
		return list
	default:
		at.isSecret = t == reflect.TypeFor[Secret]()
		return replace(at)
	}
}

// eachLeaf visits the leaves in a fixed order.
func (ks Keys) eachLeaf(kind Kind, visit func(leaf)) {
	ks.mapLeaves(kind.table(), func(l leaf) any {
		visit(l)
		return nil
	})
}
