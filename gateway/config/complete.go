package config

import (
	"encoding"
	"fmt"
	"math"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// complete does what the tags of a table's fields say: it reads secrets, fills
// in defaults, resolves paths, and checks ranges.
func (l *loader) complete(table reflect.Value, at place) {
	fields := keysOf(table.Type())
	for _, f := range fields {
		if target := f.Tag.Get("secret"); target != "" {
			l.readSecret(table.FieldByIndex(f.Index).String(), table.FieldByName(target), at, f.Tag.Get("toml"))
		}
	}
	for _, f := range fields {
		key, v := f.Tag.Get("toml"), table.FieldByIndex(f.Index)
		here := at.key(key)
		switch text, hasDefault := f.Tag.Lookup("default"); {
		case f.Tag.Get("required") != "" && (v.IsZero() || (v.Kind() == reflect.Slice && v.Len() == 0)):
			l.fault(here, fmt.Sprintf("%s is missing; add it. %s", key, f.Tag.Get("doc")))
		case l.has(here):
			l.checkValue(f.Tag, reflect.Indirect(v), here, key)
		case hasDefault:
			v.Set(parseLiteral(v.Type(), text))
		}
		if f.Tag.Get("path") != "" && v.String() != "" {
			v.SetString(l.path(v.String(), here, key))
		}
		l.completeWithin(reflect.Indirect(v), at, key)
	}
}

func (l *loader) completeWithin(v reflect.Value, at place, key string) {
	switch {
	case v.Kind() == reflect.Struct && isTable(v.Type()):
		l.complete(v, at.key(key))
	case v.Kind() == reflect.Slice && isTable(v.Type().Elem()):
		for i := range v.Len() {
			name := ""
			if field := v.Index(i).FieldByName("Name"); field.IsValid() {
				name = field.String()
			}
			l.complete(v.Index(i), at.item(key, i, name))
		}
	}
}

func (l *loader) checkValue(tag reflect.StructTag, v reflect.Value, at place, key string) {
	low, high := tag.Get("min"), tag.Get("max")
	switch {
	case low != "":
		n := magnitude(v)
		if !math.IsInf(n, 0) && n >= magnitude(parseLiteral(v.Type(), low)) && (high == "" || n <= magnitude(parseLiteral(v.Type(), high))) {
			return
		}
		allowed := low + " or more"
		if high != "" {
			allowed = low + " to " + high
		}
		l.fault(at, fmt.Sprintf("%s is %v; use %s", key, v, allowed))
	case tag.Get("enum") != "":
		v.SetString(strings.ToLower(strings.TrimSpace(v.String())))
		if words := strings.Fields(tag.Get("enum")); !slices.Contains(words, v.String()) {
			l.fault(at, fmt.Sprintf("%s is %q; use one of %s", key, v, strings.Join(words, ", ")))
		}
	case tag.Get("address") != "" && v.Kind() == reflect.Slice:
		for i := range v.Len() {
			l.checkValue(tag, v.Index(i), at, key)
		}
	case tag.Get("address") != "" && v.String() != "":
		v.SetString(strings.TrimSpace(v.String()))
		_, port, _ := net.SplitHostPort(v.String())
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.Contains(v.String(), "/") {
			l.fault(at, fmt.Sprintf("%s is %q; write a host and a port, as in \"127.0.0.1:2775\"", key, v))
		}
	}
}

func magnitude(v reflect.Value) float64 {
	if v.Kind() == reflect.Struct {
		v = v.Field(0)
	}
	if v.CanInt() {
		return float64(v.Int())
	}
	return v.Float()
}

// parseLiteral reads a value from a tag. Tags are part of the source, so a bad one is a bug.
func parseLiteral(t reflect.Type, text string) reflect.Value {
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
