package backup

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

var quiet = slog.New(slog.DiscardHandler)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// archive holds three queued messages, and counts that also cover purged ones.
func archive(t testing.TB, taken time.Time) []byte {
	at := timeline.At(taken)
	h := header{Format: store.Format, Taken: taken, LastID: timeline.FirstID(at) + 3, Counts: []count{{"app", 0, 3, 0}, {"app", store.DayOf(at), 40, 0}}}
	var b bytes.Buffer
	must(t, write(&b, h, func(visit func(timeline.ID, []byte) error) (err error) {
		for id := h.LastID - 2; id <= h.LastID; id++ {
			e := timeline.Event{Kind: timeline.KindAccepted, At: at, Envelope: &timeline.Envelope{Account: "app", Units: 1, Expires: at.Add(time.Hour)}}
			err = errors.Join(err, visit(id, e.Append(nil, id)))
		}
		return err
	}))
	return b.Bytes()
}

func restore(t *testing.T, archive []byte, dir string) error {
	_, err := Restore(t.Context(), bytes.NewReader(archive), dir, quiet)
	return err
}

func TestRestoreKeepsCountsAndLeavesAWholeStore(t *testing.T) {
	dir, taken := filepath.Join(t.TempDir(), "new"), time.Now().Add(-time.Hour)
	must(t, restore(t, archive(t, taken), dir))
	must(t, CheckFinished(dir))
	db, err := store.Open(dir, store.Options{Log: quiet})
	must(t, err)
	defer func() { must(t, db.Close()) }()
	mark, err := db.Mark()
	must(t, err)
	backlog, used := db.Counts()[store.Counter{Account: "app"}], db.Counts()[store.Counter{Account: "app", Day: store.DayOf(timeline.At(taken))}]
	if !mark.Complete || backlog != 3 || used != 40 {
		t.Errorf("mark %+v, backlog %d and usage %d; want a whole store, 3 and 40", mark, backlog, used)
	}
}

func TestEveryCutAndEveryChangedOctetIsNoticed(t *testing.T) {
	whole := archive(t, time.Now())
	want, err := Verify(bytes.NewReader(whole))
	must(t, err)
	content := func(archive []byte) []byte {
		r, err := gzip.NewReader(bytes.NewReader(archive[len(Magic)+2:]))
		must(t, err)
		all, _ := io.ReadAll(r)
		return all
	}
	for i := range whole {
		if _, err := Verify(bytes.NewReader(whole[:i])); err == nil {
			t.Errorf("the first %d of %d octets pass", i, len(whole))
		}
		changed := slices.Clone(whole)
		changed[i] ^= 0x10
		// gzip has octets that say nothing, such as its time.
		if got, err := Verify(bytes.NewReader(changed)); err == nil && (got != want || !bytes.Equal(content(changed), content(whole))) {
			t.Errorf("a change at %d passes", i)
		}
	}
}

func TestRefusedArchiveLeavesTheFolderFitForAnother(t *testing.T) {
	dir, whole := t.TempDir(), archive(t, time.Now())
	badSum := slices.Clone(whole)
	badSum[len(badSum)-6]++
	for reason, bad := range map[string][]byte{
		"not a file that smsgw backup wrote": []byte("data_dir = 'x'\n"),
		"cut short":                          whole[:len(whole)-1],
		"damaged: gzip: invalid checksum":    badSum,
		"damaged: something follows":         slices.Concat(whole, whole[len(Magic)+2:]),
		"has format 99":                      slices.Concat([]byte(Magic+"99\n"), whole[len(Magic)+2:]),
		"set the clock":                      archive(t, time.Now().Add(time.Hour)),
	} {
		if err := restore(t, bad, dir); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
		if left, _ := filepath.Glob(dir + "/[^l]*"); left != nil { // all but the lock
			t.Errorf("%s: %v is left", reason, left)
		}
	}
	must(t, restore(t, whole, dir))
}

func TestOnlyAnEmptyFolderOrAnInterruptedRestoreIsFilled(t *testing.T) {
	for names, allowed := range map[string]bool{"lost+found": true, "restoring/store store": true, "store": false, "notes": false, "restoring journal": false} {
		dir := t.TempDir()
		for name := range strings.FieldsSeq(names) {
			must(t, os.MkdirAll(filepath.Join(dir, name), 0o700))
		}
		before, _ := fs.Glob(os.DirFS(dir), "*")
		err := restore(t, archive(t, time.Now()), dir)
		if after, _ := fs.Glob(os.DirFS(dir), "*"); (err == nil) != allowed || (!allowed && !slices.Equal(before, after)) {
			t.Errorf("with %s: got %v, and then %v", names, err, after)
		}
	}
}

func TestIDsSkipWhatAGatewayAheadOfItsClockCouldHaveGiven(t *testing.T) {
	taken := time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)
	for _, ahead := range []time.Duration{-time.Hour, 0, 24 * time.Hour} {
		h := header{Taken: taken, LastID: timeline.FirstID(timeline.At(taken.Add(ahead)))}
		given := h.LastID
		for second := range 60 {
			for range 50_000 {
				given = given.Next(timeline.At(taken.Add(time.Duration(second+1)*time.Second-50*time.Millisecond)), 1)
			}
		}
		if last, err := h.lastPossibleID(taken.Add(time.Minute)); err != nil || last < given {
			t.Errorf("%v ahead: the restore goes on from %v (%v), and %v was given", ahead, last, err, given)
		}
	}
}

// FuzzVerify compresses its input, which would otherwise seldom get past gzip.
func FuzzVerify(f *testing.F) {
	r, err := gzip.NewReader(bytes.NewReader(archive(f, time.Now())[len(Magic)+2:]))
	must(f, err)
	seed, err := io.ReadAll(r)
	must(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, content []byte) {
		b := bytes.NewBufferString(Magic + "1\n")
		w, _ := gzip.NewWriterLevel(b, gzip.NoCompression)
		_, err := w.Write(content)
		must(t, errors.Join(err, w.Close()))
		if _, err := Verify(b); err == nil && !bytes.HasSuffix(content, make([]byte, 4)) {
			t.Error("an archive without its end passes")
		}
	})
}
