package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

type owner struct{ user, group int }

// ownerOf returns who owns a folder or, if it is missing, the nearest one above it.
func ownerOf(path string) (owner, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		return ownerOf(filepath.Dir(path))
	} else if err != nil {
		return owner{}, fmt.Errorf("%s: %w", path, err)
	}
	return owner{int(stat.Uid), int(stat.Gid)}, nil
}

// give lets the service use what root has restored.
func (o owner) give(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Lchown(path, o.user, o.group)
}
