package config

import (
	"encoding"
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// A key is a struct's field that the file can set, with its tags read.
type key struct {
	reflect.StructField
	name      string
	required  bool
	isPath    bool
	isAddress bool
	secret    string        // the field that this key's file or environment variable is read into
	enum      []string      // nil if any text will do
	fallback  reflect.Value // the default; not valid if there is none
	min, max  reflect.Value // likewise
	hasTables bool          // it is a table of keys, or a list of those
}

// schema has the keys of each kind of table. Reading tags is slow, so it is done once and not for each of a file's tables.
var schema = sync.OnceValue(func() map[reflect.Type][]*key {
	tables := make(map[reflect.Type][]*key)
	addTable(tables, reflect.TypeFor[Config]())
	return tables
})

// addTable adds the struct that t is, points to or lists, and those within it. It reports whether that has keys.
func addTable(tables map[reflect.Type][]*key, t reflect.Type) bool {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		return addTable(tables, t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return false
	}
	var keys []*key
	for _, f := range reflect.VisibleFields(t) {
		if name := f.Tag.Get("toml"); name != "" && name != "-" {
			k := readTags(f)
			k.hasTables = addTable(tables, f.Type)
			keys = append(keys, k)
		}
	}
	tables[t] = keys
	return len(keys) > 0
}

func readTags(f reflect.StructField) *key {
	literal := func(tag string) reflect.Value {
		if text, ok := f.Tag.Lookup(tag); ok {
			return parseLiteral(f.Type, text)
		}
		return reflect.Value{}
	}
	k := &key{
		StructField: f, name: f.Tag.Get("toml"), secret: f.Tag.Get("secret"),
		required: f.Tag.Get("required") != "", isPath: f.Tag.Get("path") != "", isAddress: f.Tag.Get("address") != "",
		fallback: literal("default"), min: literal("min"), max: literal("max"),
	}
	if words := f.Tag.Get("enum"); words != "" {
		k.enum = strings.Fields(words)
	}
	return k
}

// parseLiteral reads a value from a tag. Tags are part of the source, so a bad one is a bug.
func parseLiteral(t reflect.Type, text string) reflect.Value {
	if t.Kind() == reflect.Pointer {
		t = t.Elem() // its range is that of what it points to
	}
	v := reflect.New(t)
	var err error
	if u, ok := v.Interface().(encoding.TextUnmarshaler); ok {
		err = u.UnmarshalText([]byte(text))
	} else {
		_, err = fmt.Sscan(text, v.Interface())
	}
	if err != nil {
		panic(fmt.Sprintf("config: tag value %q is no %v: %v", text, t, err))
	}
	return v.Elem()
}

// keysOf returns the keys of a table, or none for any other type.
func keysOf(t reflect.Type) []*key { return schema()[t] }

func fieldByKey(t reflect.Type, name string) (*key, bool) {
	for _, k := range keysOf(t) {
		if strings.EqualFold(k.name, name) {
			return k, true
		}
	}
	return nil, false
}

func isTable(t reflect.Type) bool { return t.Kind() == reflect.Map || len(keysOf(t)) > 0 }

func describeType(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Slice:
		return "a list in [square brackets]"
	case isTable(t):
		return "a table, with its name in single brackets"
	case kind == reflect.Bool:
		return "true or false, without quotes"
	case kind == reflect.Int:
		return "a whole number, without quotes"
	case kind == reflect.Float64:
		return "a number, without quotes"
	default:
		return `text in "quotes"`
	}
}

// unknownKey is [unknownKeyOf] for a file, where a key may have strayed into the wrong table.
func unknownKey(t reflect.Type, typed string) string {
	_, topLevel := fieldByKey(reflect.TypeFor[Config](), typed)
	if nearestKey(t, typed) == "" && (topLevel || len(keysOf(t)) == 0) {
		return fmt.Sprintf("unknown key %q here; it must stand above the first table, or under another", typed)
	}
	return unknownKeyOf(t, typed)
}

// unknownKeyOf suggests the key that was probably meant, or lists them all.
func unknownKeyOf(t reflect.Type, typed string) string {
	if nearest := nearestKey(t, typed); nearest != "" {
		return fmt.Sprintf("unknown key %q; did you mean %q?", typed, nearest)
	}
	var names []string
	for _, k := range keysOf(t) {
		names = append(names, k.name)
	}
	return fmt.Sprintf("unknown key %q; use one of %s", typed, strings.Join(names, ", "))
}

// nearestKey returns "" if none is near.
func nearestKey(t reflect.Type, typed string) string {
	nearest, least := "", 3
	for _, k := range keysOf(t) {
		if d := distance(k.name, strings.ToLower(typed[:min(len(typed), 64)])); d < least {
			nearest, least = k.name, d
		}
	}
	return nearest
}

// distance counts the single-character edits from a to b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
