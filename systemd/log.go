package systemd

import (
	"bytes"
	"encoding"
	"fmt"
	"io"
	"log/slog"

	"github.com/coreos/go-systemd/v22/journal"
)

// LogOptions say how [NewLogHandler] writes. The zero value is text from the level info on.
type LogOptions struct {
	JSON  bool
	Level slog.Leveler
}

// LogHandler is [NewLogHandler] with the default options.
func LogHandler(w io.Writer) slog.Handler { return NewLogHandler(w, LogOptions{}) }

// NewLogHandler writes to the process's standard error, which w must be. If that leads to
// the journal, each line begins with its priority, which in text replaces the time and the level.
func NewLogHandler(w io.Writer, o LogOptions) slog.Handler {
	if journaled, _ := journal.StderrIsJournalStream(); journaled { // in doubt, plain lines serve
		return journalHandler(w, o)
	}
	return plainHandler(w, o)
}

func plainHandler(w io.Writer, o LogOptions) slog.Handler {
	if o.JSON {
		return slog.NewJSONHandler(w, &slog.HandlerOptions{Level: o.Level, ReplaceAttr: asInText})
	}
	return slog.NewTextHandler(w, &slog.HandlerOptions{Level: o.Level})
}

// asInText keeps JSON from showing a duration or a named constant as a bare number.
func asInText(_ []string, a slog.Attr) slog.Attr {
	switch value := a.Value.Any().(type) {
	case error, encoding.TextMarshaler:
	case fmt.Stringer:
		a.Value = slog.StringValue(fmt.Sprint(value)) // which also takes a nil pointer
	}
	return a
}

func journalHandler(w io.Writer, o LogOptions) slog.Handler {
	return plainHandler(prioritised{w: w, json: o.JSON}, o)
}

// prioritised rewrites the lines of a handler, which gives each to one
// Write and begins it with the time and the level, as sd-daemon(3) describes.
type prioritised struct {
	w    io.Writer
	json bool
}

func (p prioritised) Write(line []byte) (int, error) {
	before, after := slog.LevelKey+"=", " "
	if p.json {
		before, after = `"`+slog.LevelKey+`":"`, `"`
	}
	_, rest, _ := bytes.Cut(line, []byte(before))
	level, rest, _ := bytes.Cut(rest, []byte(after))
	if p.json {
		rest = line
	}
	priority := "<6>"
	switch string(level) {
	case slog.LevelError.String():
		priority = "<3>"
	case slog.LevelWarn.String():
		priority = "<4>"
	case slog.LevelDebug.String():
		priority = "<7>"
	}
	_, err := p.w.Write(append([]byte(priority), rest...))
	return len(line), err
}
