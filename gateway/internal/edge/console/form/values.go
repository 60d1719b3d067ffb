package form

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// emptyList tells a list that has nothing from one that is not set, and so has its default.
const emptyList = "[]"

// shown returns a value as its field holds it. That of a checkbox is "on" or empty.
func shown(k Key, value any) string {
	if k.Type == "boolean" {
		if value == true || (value == nil && k.Default == "true") {
			return "on"
		}
		return ""
	}
	table, isMap := value.(map[string]any)
	if !isMap {
		return Text(value)
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		lines = append(lines, name+" = "+Text(table[name]))
	}
	return strings.Join(lines, "\n")
}

// Text returns any value in words. A table that has a name is that name, with its other keys in brackets.
func Text(value any) string {
	var items []string
	switch v := value.(type) {
	case nil:
		return ""
	case []any:
		if len(v) == 0 {
			return emptyList
		}
		for _, item := range v {
			items = append(items, Text(item))
		}
		return strings.Join(items, ", ")
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if name != "name" {
				items = append(items, name+" = "+Text(v[name]))
			}
		}
		if items == nil && v["name"] != nil {
			return Text(v["name"])
		}
		return strings.TrimSpace(Text(v["name"]) + " (" + strings.Join(items, ", ") + ")")
	default:
		return fmt.Sprint(v)
	}
}

// parse reads what was typed into a field. It returns nil for the default.
func parse(k Key, text string) any {
	text = strings.TrimSpace(text)
	switch {
	case k.Type == "boolean" && (text != "") == (k.Default == "true"):
		return nil
	case k.Type == "boolean":
		return text != ""
	case k.Type == "map" && text != "" && !strings.HasPrefix(text, "{"):
		return parseMap(text)
	default:
		return k.Read(text)
	}
}

func parseMap(text string) map[string]any {
	table := make(map[string]any)
	for line := range strings.Lines(text) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(line) != "" {
			table[unquote(name)] = unquote(value)
		}
	}
	return table
}

// unquote lets a line be copied from the file.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	if bare, err := strconv.Unquote(text); err == nil {
		return bare
	}
	return text
}
