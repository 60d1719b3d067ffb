package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/problem"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/storage/backup"
)

// BackupSummary says what a backup holds.
type BackupSummary = backup.Summary

// BackupMagic begins every backup.
const BackupMagic = backup.Magic

// Backup writes every message as it stands now, and checks what it writes as [Restore] would.
func (c Client) Backup(ctx context.Context, w io.Writer) (BackupSummary, error) {
	response, err := c.do(ctx, http.MethodGet, "/backup", nil)
	if err != nil {
		return BackupSummary{}, err
	}
	defer func() { _ = response.Body.Close() }()
	out := &watchedWriter{Writer: w}
	summary, err := backup.Verify(io.TeeReader(response.Body, out))
	if out.err != nil {
		return summary, out.err // which says more than that the backup is damaged
	}
	return summary, err
}

type watchedWriter struct {
	io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.Writer.Write(p)
	}
	return n, w.err
}

// CheckBackup reads a backup to its end, and fails wherever [Restore] would find it damaged.
func CheckBackup(r io.Reader) (BackupSummary, error) { return backup.Verify(r) }

// Restore fills an empty or missing data folder from a backup, wholly or not at
// all. If root calls it, the files go to the folder's owner.
func Restore(ctx context.Context, r io.Reader, dataDir string, log *slog.Logger) (BackupSummary, error) {
	return backup.Restore(ctx, r, dataDir, log)
}

// serveBackup writes this journal, or passes on the one that the request names.
func (s *shard) serveBackup(w http.ResponseWriter, r *http.Request) {
	if named := r.URL.Query().Get("journal"); named != "" && named != strconv.Itoa(int(s.db.Number)) {
		s.relayBackup(w, r, named)
		return
	}
	cut, err := s.db.Snapshot(r.Context())
	if err != nil {
		problem.Write(w, http.StatusServiceUnavailable, "no backup can be taken: "+err.Error())
		return
	}
	if err := errors.Join(backup.Write(r.Context(), w, cut), cut.Close()); err != nil {
		s.api.Log.Warn("a backup was not completed", "error", err)
		panic(http.ErrAbortHandler)
	}
	s.api.Log.Info("a backup was taken")
}

func (s *shard) relayBackup(w http.ResponseWriter, r *http.Request, named string) {
	var response *http.Response
	number, err := strconv.ParseUint(named, 10, 16)
	if err != nil || s.api.Cluster == nil {
		err = nodes.ErrUnknown
	} else {
		response, err = s.api.Cluster.Ask(r.Context(), uint16(number), r)
	}
	if errors.Is(err, nodes.ErrUnknown) {
		problem.Write(w, http.StatusNotFound, fmt.Sprintf("there is no journal %q", named))
		return
	} else if err != nil {
		problem.Write(w, http.StatusServiceUnavailable, "no backup can be taken: "+err.Error())
		return
	}
	defer func() { _ = response.Body.Close() }()
	w.WriteHeader(response.StatusCode)
	if _, err := io.Copy(w, response.Body); err != nil {
		panic(http.ErrAbortHandler)
	}
}
