package systemd

import (
	"errors"
	"log/slog"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestJSONLinesKeepTheirLevelAndReadAsTextDoes(t *testing.T) {
	var out strings.Builder
	level := new(slog.LevelVar)
	log := slog.New(journalHandler(&out, LogOptions{JSON: true, Level: level}))
	log.Debug("left out")
	log.Warn("not bound", "after", 2*time.Second, "day", time.Monday, "binds", 3, "error", errors.New("one\ntwo"))
	level.Set(slog.LevelDebug)
	log.Debug("shown")
	got := regexp.MustCompile(`"time":"[^"]+",`).ReplaceAllString(out.String(), "")
	want := `<4>{"level":"WARN","msg":"not bound","after":"2s","day":"Monday","binds":3,"error":"one\ntwo"}
<7>{"level":"DEBUG","msg":"shown"}
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
