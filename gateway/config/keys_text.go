package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// KeyInfo describes a key of a table, for a form or a program.
type KeyInfo struct {
	Name     string    `json:"name"`
	Type     string    `json:"type" enum:"text,integer,number,boolean,table,map" doc:"For a list, that of its items."`
	List     bool      `json:"list,omitempty"`
	Doc      string    `json:"doc"`
	Required bool      `json:"required,omitempty"`
	Default  string    `json:"default,omitempty"`
	Min      string    `json:"min,omitempty"`
	Max      string    `json:"max,omitempty"`
	Enum     []string  `json:"enum,omitempty"`
	Optional bool      `json:"optional,omitempty" doc:"It is a table that has an effect by being there, even with no key."`
	Secret   bool      `json:"secret,omitempty" doc:"Its value is never given back."`
	Local    bool      `json:"local,omitempty" doc:"It names a file or a variable, so only the configuration file can set it."`
	Keys     []KeyInfo `json:"keys,omitempty" doc:"Of a table."`

	valueType reflect.Type
}

// Read returns the value for what a person has typed, as [Keys.SetText] does. The key must be one from [Describe].
func (k KeyInfo) Read(text string) any { return readTyped(k.valueType, text) }

// Describe returns the keys of a kind, but for its name, in the order of the reference.
func Describe(kind Kind) (keys []KeyInfo) {
	for _, info := range describeKeys(kind.table()) {
		if info.Name != "name" {
			keys = append(keys, info)
		}
	}
	return keys
}

func describeKeys(table reflect.Type) (keys []KeyInfo) {
	for _, k := range keysOf(table) {
		t := pointee(k.Type)
		info := KeyInfo{
			Name: k.name, List: t.Kind() == reflect.Slice, Doc: k.Tag.Get("doc"), Required: k.required, Local: k.isLocal(),
			Default: k.Tag.Get("default"), Min: k.Tag.Get("min"), Max: k.Tag.Get("max"), Enum: k.enum,
			Optional: k.Type.Kind() == reflect.Pointer && isTable(t), valueType: t,
		}
		if info.List {
			t = t.Elem()
		}
		info.Type = typeName(t)
		info.Keys = describeKeys(t)
		info.Secret = t == reflect.TypeFor[Secret]() || (t.Kind() == reflect.Map && t.Elem() == reflect.TypeFor[Secret]())
		keys = append(keys, info)
	}
	return keys
}

func typeName(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Map:
		return "map"
	case isTable(t):
		return "table"
	case readsText(t) || kind == reflect.String:
		return "text"
	case kind == reflect.Bool:
		return "boolean"
	case kind == reflect.Float64:
		return "number"
	default:
		return "integer"
	}
}

// SetText sets a key, such as receipts.timeout, to what a person has typed. A list has its items apart by commas or on lines of
// their own; it and a table may also be written in TOML or JSON. An empty text sets nil. A value that does not fit is left for the checks to explain.
func (ks Keys) SetText(kind Kind, path, text string) error {
	t := kind.table()
	table := map[string]any(ks)
	for {
		name, rest, nested := strings.Cut(path, ".")
		if t.Kind() == reflect.Map {
			table[path] = readTyped(t.Elem(), text)
			return nil
		}
		k, known := fieldByKey(t, name)
		if !known {
			return errors.New(unknownKeyOf(t, name))
		}
		t = pointee(k.Type)
		if !nested {
			table[k.name] = readTyped(t, text)
			return nil
		}
		if !isTable(t) {
			return fmt.Errorf("%s has no keys that can be set one by one; give it whole", k.name)
		}
		inner, exists := table[k.name].(map[string]any)
		if !exists {
			inner = make(map[string]any)
			table[k.name] = inner
		}
		table, path = inner, rest
	}
}

func readTyped(t reflect.Type, text string) any {
	word := strings.TrimSpace(text)
	name := typeName(t)
	composite := t.Kind() == reflect.Slice || isTable(t)
	switch {
	case text == "" || (word == "" && name != "text"):
		return nil
	case composite && (strings.HasPrefix(word, "[") || strings.HasPrefix(word, "{")):
		return readLiteral(word)
	case t.Kind() == reflect.Slice:
		list := []any{}
		for item := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == ',' || r == '\n' }) {
			item = strings.TrimSpace(item)
			if item != "" {
				list = append(list, readTyped(t.Elem(), item))
			}
		}
		return list
	case name == "boolean":
		if value, err := strconv.ParseBool(word); err == nil {
			return value
		}
	case name == "integer" || name == "number":
		return readLiteral(word)
	}
	return text
}

// readLiteral returns a value in JSON or TOML, or else the text itself.
func readLiteral(text string) any {
	var holder Keys
	if json.Unmarshal([]byte(`{"value":`+text+"}"), &holder) == nil || toml.Unmarshal([]byte("value = "+text), (*map[string]any)(&holder)) == nil {
		return holder["value"]
	}
	return text
}
