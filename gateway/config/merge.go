package config

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Object is a table that was made at run time. It has passed the checks that need no other table, and never changes.
type Object struct {
	kind  Kind
	name  string
	table reflect.Value // with its defaults
	entry *entry
	paths []string // of the key on each line of its TOML
}

// NewObject reads an object's keys with the code that reads the file.
func NewObject(kind Kind, name string, keys Keys) (*Object, []Fault) {
	keys, faults := keys.Normalize(kind)
	o := &Object{kind: kind, name: name}
	if faults == nil {
		faults = o.read(keys)
	}
	for i := range faults {
		faults[i].Kind = kind
		faults[i].Name = name
	}
	if faults != nil {
		return nil, faults
	}
	return o, nil
}

func (o *Object) read(keys Keys) (faults []Fault) {
	if !utf8.ValidString(o.name) || strings.Trim(o.name, ".") == "" || strings.Contains(o.name, "/") || !isName(o.name) {
		return []Fault{{Key: "name", Text: "use a name of up to 64 characters, without spaces, colons or slashes"}}
	}
	keys["name"] = o.name
	var w tomlWriter
	w.line("", "[["+string(o.kind)+"]]")
	w.table(o.kind.table(), string(o.kind), "", keys)
	o.paths = w.paths

	l := &loader{atRunTime: true}
	c := new(Config)
	source := []byte(w.text.String())
	l.scan(source)
	if l.found == nil {
		l.decode(source, c)
	}
	if l.found == nil {
		at := l.top().item(string(o.kind), 0, o.name)
		o.entry = at.entry
		o.table = c.list(o.kind).Index(0)
		l.complete(o.table, at)
	}
	for _, f := range l.found {
		faults = append(faults, Fault{Key: o.keyAt(f.at), Text: f.text})
	}
	return faults
}

// Route returns the object if it is a route, and otherwise nil. The caller must not change it.
func (o *Object) Route() *Route {
	r, _ := o.table.Addr().Interface().(*Route)
	return r
}

func (o *Object) keyAt(at place) string {
	path := o.paths[min(max(at.line, 1), len(o.paths))-1]
	if at.missing != "" {
		return joinPath(path, at.missing)
	}
	return path
}

func (c *Config) list(kind Kind) reflect.Value {
	return reflect.ValueOf(c).Elem().FieldByIndex(kind.list().Index)
}

// Merge returns a loaded file's configuration with objects added, which it checks as if the file had them.
// An object that has a fault is left out, and so are those that need it. The result's warnings are those that the file alone does not give.
//
// Objects follow the file's tables in the order given. But a route that is in fileRoutesBefore follows only so many of the file's.
func Merge(file *Config, objects []*Object, fileRoutesBefore map[string]int) (merged *Config, faults []Fault) {
	for {
		l := &loader{atRunTime: true}
		merged = new(*file)
		merged.Warnings = nil
		owners := make(map[Kind][]*Object)
		for _, kind := range Kinds() {
			owners[kind] = l.addObjects(merged, kind, objects, fileRoutesBefore)
		}
		l.checkObjects(merged)

		var others []Fault
		faulty := make(map[*Object]bool)
		for _, f := range l.found {
			if list := owners[Kind(f.at.label.list)]; list != nil && list[f.at.label.index] != nil {
				o := list[f.at.label.index]
				faulty[o] = true
				faults = append(faults, Fault{Kind: o.kind, Name: o.name, Key: o.keyAt(f.at), Text: f.text})
			} else {
				others = append(others, Fault{Text: l.describe(f.at, f.text)})
			}
		}
		if len(faulty) == 0 {
			l.finishMerge(merged, file, owners[RouteKind])
			return merged, append(faults, others...)
		}
		objects = slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return faulty[o] })
	}
}

// addObjects replaces one of c's lists by a copy that has the objects too. It returns the object at each index, or nil for a table of the file.
func (l *loader) addObjects(c *Config, kind Kind, objects []*Object, fileRoutesBefore map[string]int) (owners []*Object) {
	objects = slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return o.kind != kind })
	own := c.list(kind)
	size := own.Len() + len(objects)
	all := reflect.MakeSlice(own.Type(), size, size)
	entries := l.root.addKey(string(kind))
	add := func(table reflect.Value, e *entry, o *Object) {
		item := all.Index(len(owners))
		item.Set(table)
		unshare(item)
		entries.items = append(entries.items, e)
		owners = append(owners, o)
	}
	taken := 0
	addOwn := func(until int) {
		for ; taken < min(until, own.Len()); taken++ {
			add(own.Index(taken), nil, nil)
		}
	}
	for _, o := range objects {
		if before, placed := fileRoutesBefore[o.name]; placed && kind == RouteKind {
			addOwn(before)
		} else {
			addOwn(own.Len())
		}
		add(o.table, o.entry, o)
	}
	addOwn(own.Len())
	own.Set(all)
	return owners
}

// unshare gives a copy of a table its own lists and inner tables, since the checks change those in place.
func unshare(table reflect.Value) {
	for _, k := range keysOf(table.Type()) {
		if !k.hasTables && k.Type.Kind() != reflect.Slice {
			continue
		}
		switch v := table.FieldByIndex(k.Index); {
		case v.Kind() == reflect.Struct:
			unshare(v)
		case v.IsNil():
		case v.Kind() == reflect.Pointer:
			inner := reflect.New(v.Type().Elem())
			inner.Elem().Set(v.Elem())
			unshare(inner.Elem())
			v.Set(inner)
		default:
			list := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
			reflect.Copy(list, v)
			v.Set(list)
			for i := 0; k.hasTables && i < list.Len(); i++ {
				unshare(list.Index(i))
			}
		}
	}
}

// finishMerge lets the file's tables know of the objects.
func (l *loader) finishMerge(merged, file *Config, routeOwners []*Object) {
	merged.Warnings = slices.DeleteFunc(merged.Warnings, func(warning string) bool {
		return slices.ContainsFunc(file.Warnings, func(known string) bool { return strings.HasSuffix(known, warning) })
	})
	merged.DefaultRoute = len(file.Routes) == 0 && len(merged.Routes) > 0 &&
		!slices.ContainsFunc(merged.Routes, func(r Route) bool { return r.TakesAllOf(new(Route)) })
	position := 0
	for i, owner := range routeOwners {
		if owner != nil {
			continue
		}
		position++
		if r := &merged.Routes[i]; r.Name == "" && position != i+1 {
			r.Name = strconv.Itoa(position) // which is what it has been called
		}
	}
	if len(merged.Carriers) == len(file.Carriers) {
		return
	}
	widened := make(map[uintptr]map[string]string) // most accounts share one map
	for i := range file.Accounts {
		s := &merged.Accounts[i].Sendsms
		old := reflect.ValueOf(s.SMSCs).Pointer()
		if widened[old] == nil {
			widened[old] = maps.Clone(l.carriers.smscs)
			maps.Copy(widened[old], s.SMSCs)
		}
		s.SMSCs = widened[old]
		s.SystemIDs = l.carriers.systemIDs
	}
}

// unchecked yields each table of a list and its place. In a merge it skips those of the file, which have been checked.
func unchecked[T any](l *loader, kind Kind, tables []T, name func(*T) string) iter.Seq2[*T, place] {
	return func(yield func(*T, place) bool) {
		for i := range tables {
			at := l.top().item(string(kind), i, name(&tables[i]))
			if (!l.atRunTime || l.has(at)) && !yield(&tables[i], at) {
				return
			}
		}
	}
}

func (l *loader) eachAccount(c *Config) iter.Seq2[*Account, place] {
	return unchecked(l, AccountKind, c.Accounts, func(a *Account) string { return a.Name })
}

func (l *loader) eachCarrier(c *Config) iter.Seq2[*Carrier, place] {
	return unchecked(l, CarrierKind, c.Carriers, func(c *Carrier) string { return c.Name })
}

func (l *loader) eachRoute(c *Config) iter.Seq2[*Route, place] {
	return unchecked(l, RouteKind, c.Routes, func(r *Route) string { return r.Name })
}

func (l *loader) eachOperator(c *Config) iter.Seq2[*Operator, place] {
	return unchecked(l, OperatorKind, c.Operators, func(o *Operator) string { return o.Name })
}
