package store

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
)

// CopyTo writes the store's format in four digits and then its files as a tar archive, for [Receive].
// The copy has its mark, so it is brought up to date as the store itself would be after a crash.
// scratch is a folder on the same file system, in which the files are linked meanwhile.
func (s *Store) CopyTo(w io.Writer, scratch string) (err error) {
	dir, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	files := filepath.Join(dir, "store")
	if err := errors.Join(s.db.Flush(), s.db.Checkpoint(files)); err != nil {
		return fmt.Errorf("copying the store: %w", err)
	}
	format, err := readFormatFile(s.dataDir) // after the checkpoint, so that it covers whatever that has
	if err != nil {
		return err
	}
	archive := tar.NewWriter(w)
	if _, err := fmt.Fprintf(w, "%04d", format); err != nil {
		return err
	} else if err := archive.AddFS(os.DirFS(files)); err != nil {
		return err
	}
	return archive.Close()
}

// Receive fills an empty folder from what [Store.CopyTo] wrote, and syncs it. r must fail if it is cut short.
func Receive(r io.Reader, dir string) error {
	var format int
	if _, err := fmt.Fscanf(io.LimitReader(r, 4), "%d", &format); err != nil {
		return fmt.Errorf("reading a copy of a store: %w", err)
	} else if format > Format {
		return fmt.Errorf("the store has format %d, and this smsgw reads up to %d; upgrade this node", format, Format)
	}
	files := filepath.Join(dir, "store")
	if err := errors.Join(RequireFormat(dir, format), os.Mkdir(files, 0o700)); err != nil {
		return err
	}
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return errors.Join(checkCopy(dir), disk.SyncFolder(files), disk.SyncFolder(dir))
		} else if err != nil {
			return err
		}
		f, err := os.OpenFile(filepath.Join(files, filepath.Base(header.Name)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(f, archive)
		if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
			return err
		}
	}
}
