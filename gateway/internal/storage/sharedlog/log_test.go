package sharedlog

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
	"github.com/smsgw/smsgw/gateway/internal/storage/broker"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func startBroker(t *testing.T, dir string) (*broker.Broker, jetstream.JetStream) {
	t.Helper()
	b, err := broker.Start(dir, slog.New(slog.DiscardHandler))
	rig.Must(t, err)
	t.Cleanup(b.Close)
	js, err := b.Connect()
	rig.Must(t, err)
	return b, js
}

func openLog(t *testing.T, dir string) *Log {
	t.Helper()
	_, js := startBroker(t, dir)
	l, err := Open(t.Context(), js, Spec{Stream: "log", Subject: "log", Replicas: 1})
	rig.Must(t, err)
	return l
}

func optOut(handset string, out bool) shared.Change {
	return shared.Change{Subject: shared.Account("app"), Handset: handset, Out: out}
}

func write(t *testing.T, l *Log, changes ...shared.Change) {
	t.Helper()
	rig.Must(t, l.Append(t.Context(), changes))
}

// A reader stands for a journal.
type reader struct {
	position uint64
	state    map[shared.Key]shared.Change
	read     int
}

func newReader() *reader { return &reader{state: make(map[shared.Key]shared.Change)} }

func (r *reader) apply(changes []shared.Change, position uint64) error {
	for _, c := range changes {
		r.state[c.Key()] = c
		if c.Removes() {
			delete(r.state, c.Key())
		}
	}
	r.position = position
	r.read += len(changes)
	return nil
}

func (r *reader) catchUp(t *testing.T, l *Log) *reader {
	t.Helper()
	rig.Must(t, l.Read(t.Context(), r.position, r.apply))
	return r
}

func compact(t *testing.T, l *Log, applied uint64) {
	t.Helper()
	rig.Must(t, l.Compact(t.Context(), func(context.Context) (uint64, error) { return applied, nil }))
}

func inFiles(t *testing.T, dir, text string) (found bool) {
	t.Helper()
	rig.Must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // folders have none, and files come and go
		found = found || bytes.Contains(content, []byte(text))
		return nil
	}))
	return found
}

// Nodes of the first release read and write these very octets.
func TestMessagesKeepTheirFirstForm(t *testing.T) {
	const stored = `[{"name":"app","at":5,"handset":"4477","out":true,"reason":"why"},{"carrier":true,"name":"a","at":6,"hold":"paused"}]`
	changes := []shared.Change{
		{Subject: shared.Account("app"), At: 5, Handset: "4477", Out: true, Reason: "why"},
		{Subject: shared.Carrier("a"), At: 6, Hold: shared.Paused},
	}
	data, _, err := encodeSome(changes)
	rig.Must(t, err)
	rig.Equal(t, "the message", string(data), stored)
	decoded, err := decode([]byte(stored))
	rig.Must(t, err)
	rig.Equal(t, "the changes", decoded, changes)
}

func TestLongRunsAreCutIntoMessagesAndAnOversizedChangeIsRefused(t *testing.T) {
	l := openLog(t, t.TempDir())
	var changes []shared.Change
	for i := range 2500 {
		c := optOut(strconv.Itoa(i), true)
		c.Reason = strings.Repeat("x", i)
		changes = append(changes, c)
	}
	write(t, l, changes...)
	rig.Equal(t, "the changes that are read", len(newReader().catchUp(t, l).state), len(changes))
	rig.Contains(t, fmt.Sprint(l.Append(t.Context(), []shared.Change{{Reason: strings.Repeat("x", MaxMessage)}})), "too large for the shared log")
}

func TestReaderStopsAtWhatItCannotRead(t *testing.T) {
	for _, bad := range []string{`[{"name":`, `[{"price_list":{}}]`, `[]]`} {
		l, r := openLog(t, t.TempDir()), newReader()
		write(t, l, optOut("1", true))
		rig.Must(t, l.publish(t.Context(), []byte(bad)))
		write(t, l, optOut("2", true))
		rig.Contains(t, fmt.Sprint(l.Read(t.Context(), 0, r.apply)), "message 2 of the shared log is damaged, or of a later version")
		rig.Equal(t, "the position", r.position, 1)
	}
}

func TestLogThatEndsBeforeItsReaderIsReported(t *testing.T) {
	rig.Contains(t, fmt.Sprint(openLog(t, t.TempDir()).Read(t.Context(), 7, newReader().apply)), "had 7 messages", "restore")
}

func TestLiftedOptOutLeavesTheFilesButNotBeforeAllHaveAppliedIt(t *testing.T) {
	const lifted, kept = "447700900111", "447700900222"
	dir := t.TempDir()
	l := openLog(t, dir)
	write(t, l, optOut(lifted, true), optOut(kept, true))
	slow := newReader().catchUp(t, l)
	write(t, l, optOut(lifted, false))
	for range 3 {
		compact(t, l, slow.position)
	}
	rig.Equal(t, "the opt-outs of a journal that was away", len(slow.catchUp(t, l).state), 1)
	rig.Equal(t, "whether the number is in a file", inFiles(t, dir, lifted), true)
	compact(t, l, slow.position)
	rig.Equal(t, "whether it still is", inFiles(t, dir, lifted), false)
	rig.Equal(t, "what a new journal gets", newReader().catchUp(t, l).state, slow.state)
}

func TestJournalThatBeginsToReadDuringACompactionStillGetsTheRemoval(t *testing.T) {
	l, newcomer := openLog(t, t.TempDir()), newReader()
	write(t, l, optOut("1", true))
	newcomer.catchUp(t, l)
	write(t, l, optOut("1", false))
	compact(t, l, math.MaxUint64) // which did not know of it
	rig.Equal(t, "its opt-outs", len(newcomer.catchUp(t, l).state), 0)
}

func TestCompactionNeverUndoesAChangeThatIsMadeMeanwhile(t *testing.T) {
	l := openLog(t, t.TempDir())
	write(t, l, optOut("moved", true), optOut("gone", false))
	rig.Must(t, l.Compact(t.Context(), func(context.Context) (uint64, error) {
		write(t, l, optOut("moved", false))
		return 1, nil
	}))
	rig.Equal(t, "the opt-outs", len(newReader().catchUp(t, l).state), 0)
}

func TestReadersAgreeAndTheLogShrinksToWhatIsInForce(t *testing.T) {
	for seed := range uint64(3) {
		l, random := openLog(t, t.TempDir()), rand.New(rand.NewPCG(seed, 0))
		model, readers := newReader(), []*reader{newReader(), newReader()}
		for range 250 {
			switch step := random.IntN(20); {
			case step == 0:
				compact(t, l, min(readers[0].position, readers[1].position))
			case step < 4:
				r := readers[random.IntN(len(readers))].catchUp(t, l)
				rig.Equal(t, fmt.Sprint("whether a reader agrees, with the seed ", seed), maps.Equal(r.state, model.state), true)
			case step == 4:
				readers[0] = newReader()
			default:
				changes := make([]shared.Change, 1+random.IntN(3))
				for i := range changes {
					changes[i] = optOut(strconv.Itoa(random.IntN(30)), random.IntN(3) > 0)
				}
				write(t, l, changes...)
				rig.Must(t, model.apply(changes, 0))
			}
		}
		for range 2 {
			compact(t, l, math.MaxUint64)
		}
		last := newReader().catchUp(t, l)
		rig.Equal(t, "what a new journal gets", last.state, model.state)
		rig.Equal(t, "the changes in the log", last.read, len(model.state))
	}
}

func TestSmallMessagesAreJoined(t *testing.T) {
	l := openLog(t, t.TempDir())
	for i := range joinSmallFrom {
		write(t, l, optOut(strconv.Itoa(i), true))
	}
	compact(t, l, math.MaxUint64)
	info, err := l.stream.Info(t.Context())
	rig.Must(t, err)
	rig.Equal(t, "the messages", info.State.Msgs, 1)
	rig.Equal(t, "the opt-outs", len(newReader().catchUp(t, l).state), joinSmallFrom)
}

func TestSingleGatewayKeepsOnlyWhatItHasNotApplied(t *testing.T) {
	const applied, unapplied = "447700900111", "447700900222"
	dir := t.TempDir()
	start := func() (*broker.Broker, *Single) {
		b, js := startBroker(t, dir)
		s, err := OpenSingle(t.Context(), js)
		rig.Must(t, err)
		return b, s
	}
	b, s := start()
	write(t, s.Log, optOut(applied, true))
	rig.Must(t, s.trim(t.Context(), 1))
	rig.Eventually(t, "the number to leave the files", func() bool { return !inFiles(t, dir, applied) })
	b.Close()
	b, s = start()
	write(t, s.Log, optOut(unapplied, true))
	b.Close()
	_, s = start()
	r := newReader().catchUp(t, s.Log)
	rig.Equal(t, "what is applied at the start", r.state, map[shared.Key]shared.Change{optOut(unapplied, true).Key(): optOut(unapplied, true)})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`[{"name":"app","at":5,"handset":"4477","out":true},{"carrier":true,"name":"a","hold":"paused"}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		changes, err := decode(data)
		if err != nil {
			return
		}
		again, err := json.Marshal(changes)
		rig.Must(t, err)
		decoded, err := decode(again)
		rig.Must(t, err)
		rig.Equal(t, "the changes after a compaction has written them again", decoded, changes)
	})
}
