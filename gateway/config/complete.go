package config

import (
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
	keys := keysOf(table.Type())
	for _, k := range keys {
		if k.namesVariable() {
			l.readVariable(table.FieldByIndex(k.Index).String(), table, k, at)
		} else if k.secret != "" {
			l.readSecret(table.FieldByIndex(k.Index).String(), table, k, at)
		}
	}
	for _, k := range keys {
		v := table.FieldByIndex(k.Index)
		here := at.key(k.name)
		switch {
		case k.required && (v.IsZero() || (v.Kind() == reflect.Slice && v.Len() == 0)):
			l.fault(here, fmt.Sprintf("%s is missing; add it. %s", k.name, k.Tag.Get("doc")))
		case l.has(here):
			l.checkValue(k, reflect.Indirect(v), here)
		case k.fallback.IsValid():
			v.Set(k.fallback)
		}
		if k.Type == reflect.TypeFor[Secret]() {
			l.checkExported(k, v, here)
		}
		if k.isPath && v.String() != "" {
			v.SetString(l.path(v.String(), here, k.name))
		}
		if k.hasTables {
			l.completeWithin(reflect.Indirect(v), at, k.name)
		}
	}
}

func (l *loader) completeWithin(v reflect.Value, at place, key string) {
	switch v.Kind() {
	case reflect.Struct:
		l.complete(v, at.key(key))
	case reflect.Slice:
		nameKey, named := fieldByKey(v.Type().Elem(), "name")
		for i := range v.Len() {
			name := ""
			if named {
				name = v.Index(i).FieldByIndex(nameKey.Index).String()
			}
			l.complete(v.Index(i), at.item(key, i, name))
		}
	}
}

func (l *loader) checkValue(k *key, v reflect.Value, at place) {
	switch {
	case k.Type == reflect.TypeFor[Secret]():
		l.warnOfReference(Secret(v.String()), k, at)
	case k.min.IsValid():
		n := magnitude(v)
		if !math.IsInf(n, 0) && n >= magnitude(k.min) && (!k.max.IsValid() || n <= magnitude(k.max)) {
			return
		}
		allowed := k.Tag.Get("min") + " or more"
		if k.max.IsValid() {
			allowed = k.Tag.Get("min") + " to " + k.Tag.Get("max")
		}
		l.fault(at, fmt.Sprintf("%s is %v; use %s", k.name, v, allowed))
	case k.enum != nil:
		v.SetString(strings.ToLower(strings.TrimSpace(v.String())))
		if !slices.Contains(k.enum, v.String()) {
			l.fault(at, fmt.Sprintf("%s is %q; use one of %s", k.name, v, strings.Join(k.enum, ", ")))
		}
	case k.isAddress && v.Kind() == reflect.Slice:
		for i := range v.Len() {
			l.checkValue(k, v.Index(i), at)
		}
	case k.isAddress && v.String() != "":
		v.SetString(strings.TrimSpace(v.String()))
		_, port, _ := net.SplitHostPort(v.String())
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.Contains(v.String(), "/") {
			l.fault(at, fmt.Sprintf("%s is %q; write a host and a port, as in \"127.0.0.1:2775\"", k.name, v))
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
