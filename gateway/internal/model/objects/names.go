package objects

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/smsgw/smsgw/gateway/config"
)

// fileNames returns the names of the file's tables of one kind, in order. A route without one is called by its position.
func (s *Set) fileNames(kind config.Kind) (names []string) {
	switch c := s.File.Config; kind {
	case config.AccountKind:
		for i := range c.Accounts {
			names = append(names, c.Accounts[i].Name)
		}
	case config.CarrierKind:
		for i := range c.Carriers {
			names = append(names, c.Carriers[i].Name)
		}
	case config.RouteKind:
		for i := range c.Routes {
			names = append(names, cmp.Or(c.Routes[i].Name, strconv.Itoa(i+1)))
		}
	case config.OperatorKind:
		for i := range c.Operators {
			names = append(names, c.Operators[i].Name)
		}
	}
	return names
}

// rivals returns the kinds that share their names with one. Accounts and operators both log in by theirs.
func rivals(kind config.Kind) []config.Kind {
	if kind == config.AccountKind || kind == config.OperatorKind {
		return []config.Kind{config.AccountKind, config.OperatorKind}
	}
	return []config.Kind{kind}
}

// resolveClashes decides who has each name that both the file and a stored object want. It returns the file
// without the tables that lose. The file wins, except against an account: its messages, opt-outs and credit go by its name.
func (s *Set) resolveClashes() *config.Config {
	s.displaced = make(map[ID]bool)
	s.lostNames = make(map[string]bool)
	lost := s.lostNames
	for _, kind := range config.Kinds() {
		for _, name := range s.fileNames(kind) {
			for _, rival := range rivals(kind) {
				o := s.stored[ID{Kind: rival, Name: name}]
				if o == nil || (o.Removed && (o.ToFile || kind != config.AccountKind || rival != config.AccountKind)) {
					continue
				}
				if rival == config.AccountKind {
					lost[name] = true
				} else {
					s.displaced[o.id] = true
				}
				s.Clashes = append(s.Clashes, config.Fault{Kind: kind, Name: name, Key: "name", Text: describeClash(o)})
			}
		}
	}
	if len(lost) == 0 {
		return s.File.Config
	}
	file := new(*s.File.Config)
	file.Accounts = slices.DeleteFunc(slices.Clone(file.Accounts), func(a config.Account) bool { return lost[a.Name] })
	file.Operators = slices.DeleteFunc(slices.Clone(file.Operators), func(o config.Operator) bool { return lost[o.Name] })
	return file
}

func describeClash(o *stored) string {
	const handOver = "if it is the same customer, first run: smsgw config remove account %s --to-file"
	switch {
	case o.Removed:
		return fmt.Sprintf("this name is taken by a removed account, whose history, opt-outs and credit go by it, so the file's table is not used; "+
			"choose another name or, "+handOver, o.id.Name)
	case o.id.Kind == config.AccountKind:
		return fmt.Sprintf("this name is already taken by an account that was made at run time, so the file's table is not used; "+
			"choose another name or, "+handOver, o.id.Name)
	default:
		return fmt.Sprintf("this name is already taken by the %s that was made at run time, which is not used while the file has it; "+
			"choose another name, or first run: smsgw config remove %[1]s %s", o.id.Kind, o.id.Name)
	}
}
