package kannel

import (
	"fmt"
	"strconv"
	"strings"
)

type place struct {
	file string
	line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

type setting struct {
	place
	key, value string
	comment    bool // the value seems to end in one
	done       bool // it was carried over, or has no meaning here
	why        note // if it was not, and there is more to say than its key tells
}

// A group remembers which of its settings were read, so that no other can be left out in silence.
type group struct {
	place
	kind     string
	settings []*setting
	skipped  string // why none of it is carried over
	fault    error  // the first value that could not be read
}

// take returns a setting, or nil. Of several the last counts. g may be nil.
func (g *group) take(key string) (found *setting) {
	if g != nil {
		for _, s := range g.settings {
			if s.key == key {
				found, s.done = s, true
			}
		}
	}
	return found
}

// leave says why a setting is not carried over, if the group has it, and that this needs action.
func (g *group) leave(key, why string) { g.leaveAs(action, key, why) }

// leaveAs is [group.leave] with another urgency. Without a reason, both come from [advice].
func (g *group) leaveAs(u urgency, key, why string) {
	if s := g.take(key); s != nil {
		s.done = false
		s.why = note{text: why, urgency: u}
	}
}

func (g *group) has(key string) bool { return g.take(key) != nil }

func (g *group) text(key string) string {
	if s := g.take(key); s != nil {
		return s.value
	}
	return ""
}

func (g *group) list(key string) (items []string) {
	for item := range strings.SplitSeq(g.text(key), ";") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// word leaves out a comment after the value, which Kannel's numbers tolerate.
func (g *group) word(key string) string {
	s := g.take(key)
	if s == nil {
		return ""
	}
	s.comment = false
	value, _, _ := strings.Cut(s.value, "#")
	return strings.ToLower(strings.Trim(value, "\" \t"))
}

func (g *group) fail(key, cure string) {
	if g.fault == nil {
		g.fault = fmt.Errorf("%v: %s must be %s", g.take(key).place, key, cure)
	}
}

// number returns nil for a setting that is missing, empty or -1. Kannel reads 0x as hexadecimal and 0 as octal.
func (g *group) number(key string, most int) *int {
	word := g.word(key)
	if word == "" || word == "-1" {
		return nil
	}
	n, err := strconv.ParseInt(word, 0, 32)
	if err != nil || n < 0 || n > int64(most) {
		g.fail(key, fmt.Sprint("a whole number from 0 to ", most))
		return nil
	}
	return new(int(n))
}

func (g *group) numberOr(key string, most, otherwise int) int {
	if n := g.number(key, most); n != nil {
		return *n
	}
	return otherwise
}

func (g *group) flag(key string, otherwise bool) bool {
	switch g.word(key) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	case "":
	default:
		g.fail(key, "true or false")
	}
	return otherwise
}

// seconds returns a duration as smsgw.toml writes it, or "".
func (g *group) seconds(key string) string {
	if n := g.numberOr(key, 1<<24, 0); n > 0 {
		return fmt.Sprint(n, "s")
	}
	return ""
}
