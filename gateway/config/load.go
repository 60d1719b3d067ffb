package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// maxFaults is the most that are reported at once.
const maxFaults = 20

// Error lists what is wrong with a configuration, one fault a line.
type Error struct{ Faults []string }

func (e *Error) Error() string { return strings.Join(e.Faults, "\n") }

// Load reads and checks a file. Any error is an [*Error].
func Load(file string) (*Config, error) { return (&loader{file: file}).load() }

// Inspect is [Load] for a command that runs outside the service. A systemd
// credential that it cannot read gives a warning, so the result is not fit to be run.
func Inspect(file string) (*Config, error) { return (&loader{file: file, inspecting: true}).load() }

// Parse checks a configuration as if it were in the named file. Paths in it are
// relative to that file's folder.
func Parse(file string, source []byte) (*Config, error) { return (&loader{file: file}).parse(source) }

func (l *loader) load() (*Config, error) {
	source, err := readSource(l.file)
	if err != nil {
		return nil, err
	}
	return l.parse(source)
}

func readSource(file string) ([]byte, error) {
	source, err := readText(file)
	cure := ""
	switch {
	case err == nil:
		return source, nil
	case errors.Is(err, fs.ErrNotExist):
		cure = "; name the file with --config, or write one with smsgw init"
	case errors.Is(err, fs.ErrPermission):
		cure = "; use sudo, or let this user read it"
	}
	return nil, &Error{[]string{err.Error() + cure}}
}

func (l *loader) parse(source []byte) (_ *Config, err error) {
	if l.dir, err = filepath.Abs(filepath.Dir(l.file)); err != nil {
		return nil, &Error{[]string{err.Error()}}
	}
	c := new(Config)
	l.scan(source)
	if len(l.faults) == 0 {
		l.makeRoom(c)
		l.decode(source, c)
	}
	if len(l.faults) == 0 {
		l.complete(reflect.ValueOf(c).Elem(), l.top())
	}
	if len(l.faults) == 0 {
		l.check(c)
	}
	if len(l.faults) > 0 {
		return nil, &Error{l.faults}
	}
	c.Warnings = append(c.Warnings, l.unchecked...)
	return c, nil
}

// A loader holds what is known about one file while it is read.
type loader struct {
	file, dir string
	root      entry
	faults    []string

	carriers carrierIndex

	// atRunTime is set for objects, which have no file. Their faults are in found.
	atRunTime bool
	found     []placedFault

	inspecting bool
	unchecked  []string // warnings about secrets that could not be read, or were not exported
}

type placedFault struct {
	at   place
	text string
}

// top returns the place of the file's top level.
func (l *loader) top() place { return place{entry: &l.root, line: 1} }

func (l *loader) has(at place) bool { return at.entry != nil }

// describe puts the file and the line before a text. A key that is missing takes its table's line.
func (l *loader) describe(at place, text string) string {
	if at.label != (label{}) {
		text = at.label.String() + ": " + text
	}
	if l.atRunTime {
		return text
	}
	return fmt.Sprintf("%s:%d: %s", l.file, at.line, text)
}

func (l *loader) fault(at place, text string) {
	if l.atRunTime {
		l.found = append(l.found, placedFault{at: at, text: text})
	} else if len(l.faults) < maxFaults {
		l.faults = append(l.faults, l.describe(at, text))
	}
}

func (l *loader) faultOnLine(line int, text string) { l.fault(place{line: line}, text) }

// makeRoom sizes the lists that can be long, since growing them is a quarter of the decoder's work.
func (l *loader) makeRoom(c *Config) {
	if list := l.root.key("account"); list != nil {
		c.Accounts = slices.Grow(c.Accounts, list.tables)
	}
	if list := l.root.key("route"); list != nil {
		c.Routes = slices.Grow(c.Routes, list.tables)
	}
}

var quotedCharacter = regexp.MustCompile(`:? U\+[0-9A-F]{4,6}( '.')?`)

// decode never shows the offending line, or a character of it, for it may hold a password.
func (l *loader) decode(source []byte, c *Config) {
	err := toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(c)
	if err == nil {
		return
	}
	line := 1
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = at.Position()
	}
	text := quotedCharacter.ReplaceAllString(strings.TrimPrefix(err.Error(), "toml: "), "")
	text = strings.Replace(text, "expected newline but got", "something follows the value", 1)
	lines := bytes.Split(source, []byte("\n"))
	switch typed := string(lines[min(line, len(lines))-1]); {
	case strings.Contains(text, "already"):
		text += "; remove one of the two"
	case strings.HasPrefix(typed, "```"):
		text += "; remove this line, which is the fence of a Markdown code block"
	case strings.ContainsAny(typed, "“”‘’\u00a0"):
		text += "; replace its typographic quotes and spaces with plain ones"
	case strings.Contains(text, "UTF-8"):
		text += "; save the file as UTF-8"
	case strings.Contains(text, "too large"), strings.Contains(text, "out of range"):
		text += "; use a smaller one"
	case strings.Contains(text, "escape"):
		text += "; put text with backslashes in 'single quotes'"
	default:
		text += "; write key = value, with text in \"quotes\""
	}
	l.faultOnLine(line, text)
}

// DataDir returns a file's data_dir without checking the rest, so that a running
// gateway can be reached while its file has a mistake or names secrets that only the service can read.
func DataDir(file string) (string, error) {
	source, err := readSource(file)
	if err != nil {
		return "", err
	}
	var p unstable.Parser
	for p.Reset(source); p.NextExpression() && p.Expression().Kind == unstable.KeyValue; {
		key := p.Expression().Key()
		value := p.Expression().Value()
		if !key.Next() || !strings.EqualFold(string(key.Node().Data), "data_dir") || value.Kind != unstable.String || len(value.Data) == 0 {
			continue
		}
		if path, err := resolve(filepath.Dir(file), string(value.Data)); err == nil {
			return filepath.Abs(path)
		}
	}
	c, err := Load(file) // for its explanation
	if err != nil {
		return "", err
	}
	return c.DataDir, nil
}
