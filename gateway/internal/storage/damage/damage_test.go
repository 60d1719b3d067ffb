package damage

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// badSector is a file whose second sector the disk cannot read.
type badSector struct{ *bytes.Reader }

func (f badSector) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 2*sector && offset+int64(len(p)) > sector {
		return 0, &os.PathError{Op: "read", Path: "file", Err: syscall.EIO}
	}
	return f.Reader.ReadAt(p, offset)
}

func TestUnreadableSectorReadsAsZeros(t *testing.T) {
	want := bytes.Repeat([]byte{1}, 3*sector+5)
	got, err := io.ReadAll(Tolerant(badSector{bytes.NewReader(bytes.Clone(want))}))
	clear(want[sector : 2*sector])
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("read %d bytes, of which %d are zeros: %v", len(got), bytes.Count(got, []byte{0}), err)
	}
}

func TestOnlyTheFilesOwnFaultsAreDamage(t *testing.T) {
	for cause, want := range map[error]bool{
		io.ErrUnexpectedEOF: true, syscall.EIO: true, syscall.ENOENT: true,
		syscall.EACCES: false, syscall.ENOSPC: false, syscall.EMFILE: false,
	} {
		if Is(OfParse("file", &os.PathError{Op: "open", Path: "file", Err: cause})) != want {
			t.Errorf("for %v, damage is not %v", cause, want)
		}
	}
}

func TestLossIsReportedUntilAcknowledgedEvenIfItsFileIsDamaged(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b"} {
		if err := (&Loss{Lost: 3}).Save(dir, name); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Truncate(filepath.Join(dir, LossFolder, "b"+openSuffix), 9); err != nil {
		t.Fatal(err)
	}
	if losses, err := Losses(dir); err != nil || len(losses) != 2 || losses[0].Lost != 3 || losses[1].Empty() {
		t.Fatalf("the losses are %+v: %v", losses, err)
	}
	if n, err := Acknowledge(dir); n != 2 || err != nil {
		t.Fatalf("%d were acknowledged: %v", n, err)
	}
	if losses, err := Losses(dir); err != nil || len(losses) != 0 {
		t.Fatalf("%+v are left: %v", losses, err)
	}
}
