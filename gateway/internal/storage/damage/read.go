package damage

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"syscall"
)

// sector is the least that a file system fails to read.
const sector = 4096

// OfRead turns the error of a disk that cannot read a file into an [Error], and returns any other as it is.
func OfRead(path string, err error) error {
	if errors.Is(err, syscall.EIO) {
		return AsError(Found(path, "the disk cannot read it"))
	}
	return err
}

// OfParse takes a library's failure to read a file or folder for an [Error], unless the system has refused
// something for a reason of its own, such as a permission or a full disk.
func OfParse(path string, err error) error {
	errno, ofSystem := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil, ofSystem && errno != syscall.EIO && errno != syscall.ENOENT:
		return err
	case errno == syscall.ENOENT:
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			return AsError(Found(failure.Path, "it is missing"))
		}
	}
	return AsError(Found(path, "%v", err))
}

// Tolerant reads a file with zeros in place of the sectors that the disk
// cannot read. Checksums then find the damage, and what follows can be saved.
func Tolerant(file io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(tolerantReader{file}, 0, math.MaxInt64)
}

type tolerantReader struct{ file io.ReaderAt }

func (r tolerantReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	if !errors.Is(err, syscall.EIO) {
		return n, err
	}
	for n < len(p) {
		at := offset + int64(n)
		piece := p[n:min(len(p), n+sector-int(at%sector))]
		read, err := r.file.ReadAt(piece, at)
		if errors.Is(err, syscall.EIO) {
			clear(piece)
		} else if err != nil {
			return n + read, err
		}
		n += len(piece)
	}
	return n, nil
}
