package config

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A scanner walks a file beside the schema. It notes the line of each key, and
// finds unknown keys and values of the wrong type, which it can explain better than the decoder.
type scanner struct {
	*loader
	newlines []int
	values   map[reflect.Type]any // a pointer to one of each type, to try values on
}

func (l *loader) scan(source []byte) {
	s := scanner{loader: l, values: make(map[reflect.Type]any)}
	for at, b := range source {
		if b == '\n' {
			s.newlines = append(s.newlines, at)
		}
	}
	root := reflect.TypeFor[Config]()
	table, at := root, &l.root
	var p unstable.Parser
	// A syntax error ends the scan, and is left for the decoder to report.
	for p.Reset(bytes.Clone(source)); len(l.faults) < maxFaults && p.NextExpression(); {
		switch n := p.Expression(); {
		case n.Kind != unstable.KeyValue:
			table, at = s.header(root, n)
		case table != nil:
			s.keyValue(table, at, n)
		}
	}
}

// descend follows a dotted key. It returns a nil type after reporting a fault.
func (s *scanner) descend(t reflect.Type, at *entry, n *unstable.Node) (_ reflect.Type, _ *entry, name string, line int) {
	for keys := n.Key(); keys.Next(); {
		if t.Kind() == reflect.Slice && at.tables > 0 {
			t = t.Elem()
			at = at.items[at.tables-1]
		}
		before, _ := slices.BinarySearch(s.newlines, int(keys.Node().Raw.Offset))
		name = string(keys.Node().Data)
		line = before + 1
		switch field, ok := fieldByKey(t, name); {
		case t.Kind() == reflect.Map:
			t = t.Elem()
		case ok:
			t = field.Type
			name = field.name
		default:
			s.faultOnLine(line, unknownKey(t, name))
			return nil, at, name, line
		}
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		at = at.addKey(name)
		if at.line != 0 && keys.IsLast() && n.Kind == unstable.KeyValue {
			s.faultOnLine(line, fmt.Sprintf("%s is already set on line %d; remove one of the two", name, at.line))
		}
		at.line = line
	}
	return t, at, name, line
}

func (s *scanner) header(root reflect.Type, n *unstable.Node) (reflect.Type, *entry) {
	t, at, name, line := s.descend(root, &s.root, n)
	switch isList := t != nil && t.Kind() == reflect.Slice && isTable(t.Elem()); {
	case t == nil:
	case isList && n.Kind == unstable.ArrayTable:
		at.tables++
		at = at.addItem(at.tables - 1)
		at.line = line
		return t.Elem(), at
	case isList:
		s.faultOnLine(line, fmt.Sprintf("there can be several of %s; write it in double brackets, as [[%s]]", name, name))
	case n.Kind == unstable.ArrayTable || !isTable(t):
		s.faultOnLine(line, fmt.Sprintf("%s must be %s", name, describeType(t)))
	default:
		return t, at
	}
	return nil, at
}

func (s *scanner) keyValue(table reflect.Type, at *entry, n *unstable.Node) {
	if t, at, name, line := s.descend(table, at, n); t != nil {
		s.value(t, at, name, line, n.Value())
	}
}

func (s *scanner) value(t reflect.Type, at *entry, name string, line int, v *unstable.Node) {
	text, isText := s.scratch(t).(encoding.TextUnmarshaler)
	switch kind := t.Kind(); {
	case v.Kind == unstable.Array && kind == reflect.Slice:
		for i, items := 0, v.Children(); items.Next(); i++ {
			item := at
			if items.Node().Kind == unstable.InlineTable { // nothing else has keys to note
				item = at.addItem(i)
			}
			s.value(t.Elem(), item, "each of "+name, line, items.Node())
		}
	case v.Kind == unstable.InlineTable && isTable(t):
		for pairs := v.Children(); pairs.Next(); {
			s.keyValue(t, at, pairs.Node())
		}
	case isText && (v.Kind == unstable.String || (v.Kind == unstable.Integer && kind != reflect.Uint8)):
		if err := text.UnmarshalText(v.Data); err != nil {
			s.faultOnLine(line, fmt.Sprintf("%s: %v", strings.TrimPrefix(name, "each of "), err))
		}
	case v.Kind == unstable.String && kind == reflect.String,
		v.Kind == unstable.Bool && kind == reflect.Bool,
		v.Kind == unstable.Integer && (kind == reflect.Int || kind == reflect.Float64),
		v.Kind == unstable.Float && kind == reflect.Float64:
	default:
		s.faultOnLine(line, fmt.Sprintf("%s must be %s", name, describeType(t)))
	}
}

func (s *scanner) scratch(t reflect.Type) any {
	v := s.values[t]
	if v == nil {
		v = reflect.New(t).Interface()
		s.values[t] = v
	}
	return v
}
