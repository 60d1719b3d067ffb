package config

import (
	"fmt"
	"reflect"
	"strings"
)

// keysOf returns the fields of a struct that are keys of the file.
func keysOf(t reflect.Type) (keys []reflect.StructField) {
	if t.Kind() == reflect.Struct {
		for _, f := range reflect.VisibleFields(t) {
			if key := f.Tag.Get("toml"); key != "" && key != "-" {
				keys = append(keys, f)
			}
		}
	}
	return keys
}

func fieldByKey(t reflect.Type, key string) (reflect.StructField, bool) {
	for _, f := range keysOf(t) {
		if strings.EqualFold(f.Tag.Get("toml"), key) {
			return f, true
		}
	}
	return reflect.StructField{}, false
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

// unknownKey suggests the key that was probably meant, or lists them all.
func unknownKey(t reflect.Type, typed string) string {
	var names []string
	nearest, least := "", 3
	for _, f := range keysOf(t) {
		name := f.Tag.Get("toml")
		names = append(names, name)
		if d := distance(name, strings.ToLower(typed[:min(len(typed), 64)])); d < least {
			nearest, least = name, d
		}
	}
	switch _, topLevel := fieldByKey(reflect.TypeFor[Config](), typed); {
	case nearest != "":
		return fmt.Sprintf("unknown key %q; did you mean %q?", typed, nearest)
	case topLevel || len(names) == 0:
		return fmt.Sprintf("unknown key %q here; it must stand above the first table, or under another", typed)
	default:
		return fmt.Sprintf("unknown key %q; use one of %s", typed, strings.Join(names, ", "))
	}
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
