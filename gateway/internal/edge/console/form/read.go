package form

import (
	"net/url"
	"reflect"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
)

// Beside the fields, a form has checkboxes whose names are one of these and a path.
const (
	removePrefix = "remove:" // takes out a row, or a secret that is not shown
	usePrefix    = "use:"    // says that a table is present, even with no key
)

// Read returns an object's keys as a posted form leaves them. stored are those that the form was made from.
func Read(schema []Key, stored config.Keys, posted url.Values) config.Keys {
	return readTable(Key{Keys: schema}, "", stored, posted)
}

func readTable(table Key, path string, stored map[string]any, posted url.Values) map[string]any {
	values := make(map[string]any)
	for _, k := range editable(table) {
		here := join(path, k.Name)
		var value any
		switch {
		case k.Keys == nil:
			value = readField(k, here, stored[k.Name], posted)
		case k.List:
			value = readList(k, here, stored[k.Name], posted)
		default:
			value = readInnerTable(k, here, asTable(stored[k.Name]), posted)
		}
		if value != nil {
			values[k.Name] = value
		}
	}
	return values
}

func readInnerTable(k Key, path string, stored map[string]any, posted url.Values) any {
	values := readTable(k, path, stored, posted)
	used := posted.Has(usePrefix + path)
	switchedOff := k.Optional && stored != nil && !used
	if switchedOff || (len(values) == 0 && !used && stored == nil) {
		return nil
	}
	return values
}

func readList(k Key, path string, stored any, posted url.Values) any {
	items, _ := stored.([]any)
	var list []any
	for i := 0; hasRow(posted, rowPath(path, i)); i++ {
		var old any
		if i < len(items) {
			old = items[i]
		}
		switch row := readTable(k, rowPath(path, i), asTable(old), posted); {
		case len(row) == 0, posted.Has(removePrefix + rowPath(path, i)):
		case reflect.DeepEqual(row, asTable(old)):
			list = append(list, old)
		default:
			list = append(list, row)
		}
	}
	if list == nil {
		return nil
	}
	return list
}

// hasRow looks for the hidden field that each row has, under its own path.
func hasRow(posted url.Values, path string) bool { return posted.Has(path) }

// readField returns nil for a key that is not set. A secret that is left out would be kept, so one that is taken away is "".
func readField(k Key, path string, stored any, posted url.Values) any {
	text := strings.ReplaceAll(posted.Get(path), "\r\n", "\n")
	switch {
	case posted.Has(removePrefix+path) && text == "":
		return ""
	case text == shown(k, stored):
		return stored
	case k.Secret && !k.List && k.Type != "map":
		return text
	default:
		return parse(k, text)
	}
}
