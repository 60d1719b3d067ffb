package repair

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEventsPastAGapAreKeptIfTheyStillFit(t *testing.T) {
	const id = 1 << 20
	entry := func(position int, e timeline.Event) journal.Entry {
		e.At = 1
		return journal.Entry{Message: id, Position: position, Event: e.Append(nil, id)}
	}
	accepted := entry(0, timeline.Event{Kind: timeline.KindAccepted, Envelope: &timeline.Envelope{Account: "app", Units: 1}})
	cancelled := entry(2, timeline.Event{Kind: timeline.KindClosed, State: timeline.Cancelled})
	sent := entry(2, timeline.Event{Kind: timeline.KindSent})
	for name, c := range map[string]struct {
		entries []journal.Entry
		events  int
	}{
		"a cancel needs nothing before it": {entries: []journal.Entry{accepted, cancelled}, events: 2},
		"a response needs its submit":      {entries: []journal.Entry{accepted, sent}, events: 1},
		"nothing does without the message": {entries: []journal.Entry{cancelled}, events: 0},
	} {
		var p progress
		for _, e := range c.entries {
			if p.take(&e) && e.Position != p.events-1 {
				t.Errorf("%s: event %d has the position %d", name, p.events-1, e.Position)
			}
		}
		if p.events != c.events || !p.incomplete {
			t.Errorf("%s: %d events are kept, and incomplete is %v", name, p.events, p.incomplete)
		}
	}
}

func TestInterruptedRepairIsRefusedAndThenFinished(t *testing.T) {
	const pending = `{"name": "r", "move_out": ["store", "journal"], "outcome": {"loss": {"lost": 1}}}`
	const movedOut = `{"name": "r", "outcome": {"loss": {"lost": 1}}}`
	for name, files := range map[string]map[string]string{
		"before any move": {"store": "old", "journal": "old", "repairing/new/store": "new", "repairing/plan.json": pending},
		"half moved out":  {"damaged/r/store": "old", "journal": "old", "repairing/new/store": "new", "repairing/plan.json": pending},
		"all moved in":    {"damaged/r/store": "old", "damaged/r/journal": "old", "store": "new", "repairing/plan.json": movedOut},
	} {
		dir := t.TempDir()
		for path, content := range files {
			must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o700))
			must(t, os.WriteFile(filepath.Join(dir, path), []byte(content), 0o600))
		}
		if CheckFinished(dir) == nil {
			t.Errorf("%s: a gateway would start", name)
		}
		_, err := Single(t.Context(), dir, slog.Default())
		must(t, err)
		must(t, CheckFinished(dir))
		for path, want := range map[string]string{"store": "new", "journal": "", "damaged/r/store": "old", "damaged/r/journal": "old"} {
			if got, _ := os.ReadFile(filepath.Join(dir, path)); string(got) != want {
				t.Errorf("%s: %s holds %q", name, path, got)
			}
		}
		if losses, err := damage.Losses(dir); len(losses) != 1 {
			t.Errorf("%s: the losses are %v: %v", name, losses, err)
		}
	}
}
