package kannel

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a configuration with all that it includes.
const (
	maxDepth = 16
	maxFiles = 2000
	maxBytes = 16 << 20
)

// A parser reads Kannel's format: paragraphs of key = value lines, each of which names its group.
type parser struct {
	read         func(path string) ([]byte, error)
	groups       []*group
	open         []*setting // the paragraph so far
	stack        []string   // the files that are being read
	files, bytes int
}

// readRegular refuses a device or a pipe, which might never end.
func readRegular(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxBytes:
		return nil, fmt.Errorf("%s is not a plain file of up to 16 MiB", path)
	default:
		return os.ReadFile(path)
	}
}

// lines returns a file's lines, however an editor saved it.
func (p *parser) lines(path string) ([]string, error) {
	source, err := p.read(path)
	if err != nil {
		return nil, err
	}
	p.files, p.bytes = p.files+1, p.bytes+len(source)
	if p.files > maxFiles || p.bytes > maxBytes {
		return nil, fmt.Errorf("with %s there are over %d files or 16 MiB", path, maxFiles)
	}
	if source, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), source); err != nil || slices.Contains(source, 0) {
		return nil, fmt.Errorf("%s is not text, or is UTF-16 without a byte order mark; save it as UTF-8", path)
	}
	text := string(source)
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], "\r")
	}
	return lines, nil
}

func (p *parser) file(path string) error {
	switch {
	case slices.Contains(p.stack, filepath.Clean(path)):
		return fmt.Errorf("%s includes itself", path)
	case len(p.stack) == maxDepth:
		return fmt.Errorf("includes go over %d deep", maxDepth)
	}
	lines, err := p.lines(path)
	if err != nil {
		return err
	}
	p.stack = append(p.stack, filepath.Clean(path))
	defer func() { p.stack = p.stack[:len(p.stack)-1] }()
	for i := 0; i < len(lines); i++ {
		at := place{path, i + 1}
		var line strings.Builder
		for ; strings.HasSuffix(lines[i], `\`) && !strings.HasSuffix(lines[i], `\\`) && i+1 < len(lines); i++ {
			line.WriteString(strings.TrimSuffix(lines[i], `\`))
		}
		if err := p.line(at, strings.TrimSpace(line.String()+lines[i])); err != nil {
			return err
		}
	}
	return p.endGroup()
}

// line never quotes a value in an error, since it may be a password.
func (p *parser) line(at place, line string) error {
	key, value, isSetting := strings.Cut(line, "=")
	key = strings.ToLower(strings.TrimSpace(key))
	value = strings.TrimSpace(value)
	switch {
	case line == "":
		return p.endGroup()
	case line[0] == '#':
		return nil
	case !utf8.ValidString(line):
		return fmt.Errorf("%v: this line is not UTF-8; save the file as that", at)
	case !isSetting || key == "" || strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
		return fmt.Errorf("%v: this is not key = value; is it a Kannel configuration?", at)
	case strings.HasPrefix(value, "“"):
		return fmt.Errorf("%v: replace the typographic quotes with plain ones", at)
	case key == "include":
		if err := p.include(unquote(value), filepath.Dir(at.file)); err != nil {
			return fmt.Errorf("%v: %w", at, err)
		}
		return nil
	case key == "group" && slices.ContainsFunc(p.open, isGroup): // the empty line between two groups is missing
		if err := p.endGroup(); err != nil {
			return err
		}
	}
	p.open = append(p.open, &setting{place: at, key: key, value: unquote(value), comment: value == unquote(value) && trailingComment.MatchString(value)})
	return nil
}

var (
	escapes         = strings.NewReplacer(`\\`, `\`, `\"`, `"`)
	trailingComment = regexp.MustCompile(`\s#`)
)

func unquote(value string) string {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return value
	}
	return escapes.Replace(value[1 : len(value)-1])
}

func isGroup(s *setting) bool { return s.key == "group" }

func (p *parser) endGroup() error {
	settings := p.open
	p.open = nil
	i := slices.IndexFunc(settings, isGroup)
	if i >= 0 {
		g := &group{place: settings[i].place, settings: settings}
		g.kind = g.word("group")
		p.groups = append(p.groups, g)
	} else if len(settings) > 0 {
		return fmt.Errorf("%v: %s is in no group; an empty line ends a group, so remove the one above or add group = …", settings[0].place, settings[0].key)
	}
	return nil
}

// locate looks for a relative path beside the file that names it, and then, as Kannel does, from the working folder.
func locate(path, dir string) string {
	if beside := filepath.Join(dir, path); !filepath.IsAbs(path) {
		if _, err := os.Stat(beside); err == nil {
			return beside
		}
	}
	return path
}

// include reads a file, or each file in a folder.
func (p *parser) include(path, dir string) error {
	path = locate(path, dir)
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return errors.New("the included file is missing; copy it here too, or correct the path")
	} else if err != nil || !info.IsDir() {
		return p.file(path)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !entry.IsDir() {
			err = p.file(filepath.Join(path, entry.Name()))
		}
	}
	return err
}
