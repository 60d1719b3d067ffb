package systemd

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWatchdogIsFedOnlyWhileThereIsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		beats := []struct {
			progress int64
			status   string
		}{{1, "well"}, {2, "well"}, {2, "well"}, {2, "stuck\nREADY=1"}, {3, "well"}}
		var told []string
		supervise(ctx, func() (time.Time, string) {
			beat := beats[0]
			if beats = beats[1:]; len(beats) == 0 {
				stop()
			}
			return time.Unix(beat.progress, 0), beat.status
		}, time.Second, func(state string) bool { told = append(told, state); return true })

		want := []string{"READY=1\nWATCHDOG=1\nSTATUS=well", "WATCHDOG=1", "STATUS=stuck READY=1", "WATCHDOG=1\nSTATUS=well", "STOPPING=1\nSTATUS=Finishing what is in flight"}
		if !slices.Equal(told, want) {
			t.Errorf("systemd was told %q, want %q", told, want)
		}
	})
}

func TestJournalLinesHaveAPriorityAndStayOneLine(t *testing.T) {
	var out strings.Builder
	log := slog.New(journalHandler(&out, LogOptions{}))
	log.Info("ready", "level", "ERROR")
	log.With("carrier", "a").Warn("not bound")
	log.Error("failed", "error", "one\n<0>two")
	want := "<6>msg=ready level=ERROR\n<4>msg=\"not bound\" carrier=a\n<3>msg=failed error=\"one\\n<0>two\"\n"
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
}
