package systemd

import (
	"bytes"
	"io"
	"log/slog"

	"github.com/coreos/go-systemd/v22/journal"
)

// LogHandler writes text to the process's standard error, which w must be. If
// that leads to the journal, each line has its priority in place of a time and a level.
func LogHandler(w io.Writer) slog.Handler {
	if journaled, _ := journal.StderrIsJournalStream(); !journaled { // in doubt, plain text serves
		return slog.NewTextHandler(w, nil)
	}
	return journalHandler(w)
}

func journalHandler(w io.Writer) slog.Handler {
	return slog.NewTextHandler(prioritised{w}, nil)
}

// prioritised rewrites the lines of a text handler, which gives each to one
// Write and begins it with the time and the level, as sd-daemon(3) describes.
type prioritised struct{ w io.Writer }

func (p prioritised) Write(line []byte) (int, error) {
	_, rest, _ := bytes.Cut(line, []byte(slog.LevelKey+"="))
	level, rest, _ := bytes.Cut(rest, []byte(" "))
	priority := "<6>"
	switch string(level) {
	case slog.LevelError.String():
		priority = "<3>"
	case slog.LevelWarn.String():
		priority = "<4>"
	}
	_, err := p.w.Write(append([]byte(priority), rest...))
	return len(line), err
}
