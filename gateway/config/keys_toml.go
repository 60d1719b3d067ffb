package config

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A tomlWriter writes normalized keys in the schema's order, each on one line.
type tomlWriter struct {
	text  strings.Builder
	paths []string // of the key or table on each line
}

func (w *tomlWriter) line(path, text string) {
	w.text.WriteString(text)
	w.text.WriteByte('\n')
	w.paths = append(w.paths, path)
}

// table writes the keys of a table whose header has been written.
func (w *tomlWriter) table(t reflect.Type, header, path string, table map[string]any) {
	var later []*key
	for _, k := range keysOf(t) {
		switch value := table[k.name]; {
		case value == nil:
		case needsHeader(k, value):
			later = append(later, k)
		default:
			w.line(joinPath(path, k.name), k.name+" = "+tomlValue(value))
		}
	}
	for _, k := range later {
		name := joinPath(header, k.name)
		here := joinPath(path, k.name)
		switch value := table[k.name].(type) {
		case map[string]any:
			w.header(header, here, "["+name+"]")
			w.table(pointee(k.Type), name, here, value)
		case []any:
			for i, item := range value {
				w.header(header, itemPath(here, i), "[["+name+"]]")
				w.table(k.Type.Elem(), name, itemPath(here, i), item.(map[string]any))
			}
		}
	}
}

// header sets the file's own tables apart with an empty line.
func (w *tomlWriter) header(within, path, text string) {
	if within == "" {
		w.line(path, "")
	}
	w.line(path, text)
}

func needsHeader(k *key, value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return k.hasTables
	case []any:
		single := func(item any) bool {
			_, isTable := item.(map[string]any)
			return !isTable
		}
		return k.hasTables && len(v) > 0 && !readsText(k.Type.Elem()) && !slices.ContainsFunc(v, single)
	default:
		return false
	}
}

// readsText reports whether a type reads its value from a text.
func readsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

// tomlValue returns a value as it is written on one line.
func tomlValue(value any) string {
	var items []string
	switch v := value.(type) {
	case string:
		return tomlString(v)
	case json.Number:
		return string(v)
	case []any:
		for _, item := range v {
			items = append(items, tomlValue(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			item := v[name]
			if !bareKey.MatchString(name) {
				name = tomlString(name)
			}
			if item != nil {
				items = append(items, name+" = "+tomlValue(item))
			}
		}
		return "{" + strings.Join(items, ", ") + "}"
	default:
		return fmt.Sprint(v)
	}
}

// tomlString differs from [strconv.Quote], some of whose escapes TOML lacks.
func tomlString(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
