package search

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestHeldChangesAreRetriedEverMoreSlowlyAndShownUntilTheyAreTaken(t *testing.T) {
	var logged strings.Builder
	b := blocks{log: slog.New(slog.NewTextHandler(&logged, nil))}
	stored := time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC)
	expect := func(when string, want ...Held) {
		t.Helper()
		if got, since := b.held(); !slices.Equal(got, want) || (want != nil && !since.Equal(stored)) {
			t.Fatalf("%s it holds %+v since %v, want %+v", when, got, since, want)
		}
	}
	both := Held{Index: "old", Changes: 2, low: 3, high: 7}
	now := stored
	for _, seconds := range []float64{1, 2, 4, 8, 16, 32, 60, 60} {
		b.block("old", errors.New("closed"))
		b.hold("old", 7, stored)
		b.hold("old", 3, stored.Add(time.Hour))
		expect("in a pass", both)
		began := now
		for !b.caughtUp(now) {
			now = now.Add(time.Second)
		}
		if now.Sub(began).Seconds() != seconds || b.isBlocked("old") {
			t.Fatalf("a pass began after %v, want one that writes to the index after %v s", now.Sub(began), seconds)
		}
		expect("before the retry has ended", both)
	}
	b.caughtUp(now)
	expect("after a pass without a refusal")
	if lines := strings.Count(logged.String(), "index=old"); lines != 2 {
		t.Errorf("want one line for the block and one for its end:\n%s", &logged)
	}
}
