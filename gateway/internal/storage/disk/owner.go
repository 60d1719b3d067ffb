package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Owner is the user and the group of a data folder.
type Owner struct{ user, group int }

// OwnerOf returns who owns a folder or, if it is missing, the nearest one above it.
func OwnerOf(path string) (Owner, error) {
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		return OwnerOf(filepath.Dir(path))
	}
	if err != nil {
		return Owner{}, fmt.Errorf("%s: %w", path, err)
	}
	return Owner{user: int(stat.Uid), group: int(stat.Gid)}, nil
}

// Give lets the service use a file that root has made.
func (o Owner) Give(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Lchown(path, o.user, o.group)
}

// GiveAll is Give for a file, or for a folder with all that is in it.
func (o Owner) GiveAll(root string) error {
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, o.Give(path)) })
}
