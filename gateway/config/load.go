package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize bounds the configuration and each file that it names.
const MaxFileSize = 16 << 20

// Error lists what is wrong with a configuration, one fault a line.
type Error struct{ Faults []string }

func (e *Error) Error() string { return strings.Join(e.Faults, "\n") }

// Load reads and checks a file. Any error is an [*Error].
func Load(file string) (*Config, error) {
	source, err := readText(file)
	if err != nil {
		return nil, &Error{[]string{err.Error()}}
	}
	return Parse(file, source)
}

// Parse checks a configuration as if it were in the named file. Paths in it are
// relative to that file's folder.
func Parse(file string, source []byte) (*Config, error) {
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, &Error{[]string{err.Error()}}
	}
	l := &loader{file: file, dir: dir, lines: make(map[string]int)}
	c := new(Config)
	if l.scan(source); len(l.faults) == 0 {
		l.decode(source, c)
	}
	if len(l.faults) == 0 {
		l.complete(reflect.ValueOf(c).Elem(), place{})
	}
	if len(l.faults) == 0 {
		l.check(c)
	}
	if len(l.faults) > 0 {
		return nil, &Error{l.faults[:min(len(l.faults), 20)]}
	}
	return c, nil
}

// A loader holds what is known about one file while it is read.
type loader struct {
	file, dir string
	lines     map[string]int // of each key that is present, by its path: "carrier.0.window"
	faults    []string
}

// A place is a table or key, and how to speak of it.
type place struct{ path, label string }

func (p place) key(name string) place {
	return place{strings.TrimPrefix(p.path+"."+name, "."), p.label}
}

// item returns the place of a list's element, which is spoken of by name if it has one.
func (p place) item(list string, i int, name string) place {
	at := p.key(fmt.Sprint(list, ".", i))
	if name != "" && p.label == "" {
		at.label = fmt.Sprintf("%s %q", list, name)
	} else if p.label == "" {
		at.label = fmt.Sprint(list, " ", i+1)
	}
	return at
}

func (l *loader) has(at place) bool { return l.lines[at.path] != 0 }

// describe puts the file and the line before a text. A key that is missing takes its table's line.
func (l *loader) describe(at place, text string) string {
	path := at.path
	for l.lines[path] == 0 && path != "" {
		path = path[:max(strings.LastIndexByte(path, '.'), 0)]
	}
	if at.label != "" {
		text = at.label + ": " + text
	}
	return fmt.Sprintf("%s:%d: %s", l.file, max(l.lines[path], 1), text)
}

func (l *loader) fault(at place, text string) { l.faults = append(l.faults, l.describe(at, text)) }

func (l *loader) faultOnLine(line int, text string) {
	l.faults = append(l.faults, fmt.Sprintf("%s:%d: %s", l.file, line, text))
}

// decode never shows the offending line, which may hold a password.
func (l *loader) decode(source []byte, c *Config) {
	err := toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(c)
	if err == nil {
		return
	}
	line := 1
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = at.Position()
	}
	text := strings.TrimPrefix(err.Error(), "toml: ")
	lines := bytes.Split(source, []byte("\n"))
	switch typed := string(lines[min(line, len(lines))-1]); {
	case strings.Contains(text, "already"):
		text += "; remove one of the two"
	case strings.ContainsAny(typed, "“”‘’\u00a0"):
		text += "; replace its typographic quotes and spaces with plain ones"
	case strings.Contains(text, "UTF-8"):
		text += "; save the file as UTF-8"
	case strings.Contains(text, "escape"):
		text += "; put text with backslashes in 'single quotes'"
	default:
		text += "; write key = value, with text in \"quotes\""
	}
	l.faultOnLine(line, text)
}

// readText reads a file as UTF-8, whichever byte order mark an editor gave it.
func readText(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", file, errors.Unwrap(err))
	}
	defer func() { _ = f.Close() }()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(f, MaxFileSize+1), unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w", file, err)
	case len(text) > MaxFileSize:
		return nil, fmt.Errorf("%s is larger than 16 MiB; is it the right file?", file)
	case slices.Contains(text, 0):
		return nil, fmt.Errorf("%s is not text, or is UTF-16 without a byte order mark; save it as UTF-8", file)
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, nil
}

// DataDir returns a file's data_dir without checking the rest, so that a running
// gateway can be reached while its file has a mistake or names secrets that only the service can read.
func DataDir(file string) (string, error) {
	source, err := readText(file)
	if err != nil {
		return "", &Error{[]string{err.Error() + "; give the gateway's file with --config, and use sudo if it is protected"}}
	}
	var p unstable.Parser
	for p.Reset(source); p.NextExpression() && p.Expression().Kind == unstable.KeyValue; {
		if key := p.Expression().Key(); key.Next() && strings.EqualFold(string(key.Node().Data), "data_dir") {
			dir, err := filepath.Abs(filepath.Dir(file))
			return (&loader{dir: dir}).resolve(string(p.Expression().Value().Data)), err
		}
	}
	_, err = Load(file) // for its explanation
	return "", err
}
