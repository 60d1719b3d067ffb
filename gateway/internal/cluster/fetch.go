package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// serveStore gives another node a copy of the store.
func (h *hostedJournal) serveStore(w http.ResponseWriter, _ *http.Request) {
	if err := h.store.CopyTo(w, filepath.Join(h.session.Folder.Path, scratchFolder)); err != nil {
		h.log.Warn("a copy of the store was not completed", "error", err)
		panic(http.ErrAbortHandler)
	}
}

// fetch replaces this node's copy with the host's, once all of that is on the disk.
func (sc *storeCopy) fetch(ctx context.Context) (err error) {
	sess := sc.session
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, storePath, nil)
	if err != nil {
		return err
	}
	response, err := sess.Ask(ctx, sc.number, request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("its host answered %s", response.Status)
	}
	stage, err := os.MkdirTemp(filepath.Join(sess.Folder.Path, scratchFolder), "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	sc.log.Info("copying a store from its host")
	if err := store.Receive(spaceCheckedReader{response.Body, sess.Folder}, stage); err != nil {
		return err
	} else if _, err := io.Copy(io.Discard, response.Body); err != nil { // only its end shows that it is whole
		return err
	}
	to := sess.storeFolder(sc.number)
	if err := errors.Join(sess.removeCopy(sc.number), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	return errors.Join(os.Rename(stage, to), disk.SyncFolder(filepath.Dir(to)))
}

// spaceCheckedReader fails a copy before it takes the room that the node's own work needs.
type spaceCheckedReader struct {
	io.Reader
	folder *disk.Folder
}

func (r spaceCheckedReader) Read(p []byte) (int, error) {
	if r.folder.Room() != disk.Ample {
		return 0, errors.New("the disk has no room for it")
	}
	return r.Reader.Read(p)
}

// removeCopy removes a copy. It is moved away first, so that a crash leaves no half of it in place.
func (n *Node) removeCopy(number uint16) error {
	stage, err := os.MkdirTemp(filepath.Join(n.Folder.Path, scratchFolder), "")
	if err != nil {
		return err
	}
	if err := os.Rename(n.storeFolder(number), filepath.Join(stage, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(stage)
}
