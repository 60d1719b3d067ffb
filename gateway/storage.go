package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/cluster"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
	"github.com/smsgw/smsgw/gateway/internal/storage/backup"
	"github.com/smsgw/smsgw/gateway/internal/storage/broker"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/disk"
	"github.com/smsgw/smsgw/gateway/internal/storage/integrity"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/storage/repair"
	"github.com/smsgw/smsgw/gateway/internal/storage/sharedlog"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// storage is the data folder.
type storage struct {
	folder    *disk.Folder
	integrity *integrity.Monitor
	export    string // the outside index that its stores collect changes for

	// Only a gateway that is no cluster has these.
	store     *store.Store
	broker    *broker.Broker
	db        *db.DB
	table     *correlate.Table
	sharedLog *sharedlog.Single

	log          *slog.Logger
	maxSize      atomic.Int64
	awaitingRoom atomic.Bool // a write to a store is waiting for room
}

func openStorage(ctx context.Context, c *config.Config, log *slog.Logger) (*storage, error) {
	s := &storage{log: log, export: search.ExportName(c.Elasticsearch)}
	natsDir := journal.Folder
	if c.Cluster != nil {
		natsDir = cluster.NATSFolder
	}
	s.integrity = integrity.NewMonitor(c.DataDir, filepath.Join(c.DataDir, natsDir), log)
	return s, s.unlessDiskStaysFull(ctx, 0, func(ctx context.Context) error {
		err := s.take(c)
		if err == nil && c.Cluster == nil {
			err = s.recover(ctx, c)
		}
		if err != nil {
			return errors.Join(err, s.close())
		}
		s.configure(c.Storage)
		return nil
	})
}

func (s *storage) configure(c config.Storage) {
	s.folder.SetMinFree(c.MinFree.Bytes)
	s.maxSize.Store(c.MaxSize.Bytes)
}

func (s *storage) take(c *config.Config) (err error) {
	if err = errors.Join(store.CheckFormat(c.DataDir), backup.CheckFinished(c.DataDir), repair.CheckFinished(c.DataDir)); err == nil && c.Cluster == nil {
		err = cluster.CheckSingle(c.DataDir)
	}
	if err != nil {
		return &config.Error{Faults: []string{err.Error()}} // no restart cures it
	}
	s.folder, err = disk.Open(c.DataDir, c.Storage.MinFree.Bytes)
	return err
}

func (s *storage) openStore(dir string) (*store.Store, error) {
	if err := errors.Join(store.CheckFormat(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return nil, err
	}
	return s.integrity.OpenStore(dir, store.Options{Log: s.log, DiskFull: s.awaitRoom, Export: s.export})
}

// recover opens the one journal of a gateway that is no cluster.
func (s *storage) recover(ctx context.Context, c *config.Config) (err error) {
	// Both Pebble and NATS delete what they cannot account for, so neither is opened until the two are known to fit.
	mark, err := store.ReadMark(c.DataDir)
	if err != nil {
		return err
	}
	if s.broker, err = broker.Start(filepath.Join(c.DataDir, journal.Folder), s.log, journal.Need(mark.Replay, mark.Complete)); err != nil {
		return err
	}
	j, err := s.openJournal(ctx, mark)
	if err != nil {
		return err
	}
	if s.store, err = s.openStore(c.DataDir); err != nil {
		return err
	}
	restart := func() error { s.folder.Release(); return s.broker.Restart() }
	if s.db, err = db.Open(ctx, db.Options{Journal: j, Store: s.store, Logger: s.log, Repair: restart}); errors.Is(err, journal.ErrGap) {
		return fmt.Errorf("%w; restore a backup", err)
	} else if err != nil {
		return err
	}
	js, err := s.broker.Connect() // its own connection, so that a burst of puts never delays a frame
	if err != nil {
		return err
	}
	if s.sharedLog, err = sharedlog.OpenSingle(ctx, js); err != nil {
		return err
	}
	if s.sharedLog.Acknowledged, err = s.broker.TrackEnd(sharedlog.SingleStream); err != nil {
		return err
	}
	s.table, err = correlate.OpenTable(ctx, js, max(c.Retention.FinalState.Duration, time.Second), c.Storage.CorrelationKeys)
	return err
}

func (s *storage) openJournal(ctx context.Context, mark store.Mark) (*journal.Journal, error) {
	js, err := s.broker.Connect()
	if err != nil {
		return nil, err
	}
	begin := uint64(0)
	if mark.Complete {
		begin = mark.Replay
	}
	j, err := journal.Open(ctx, js, journal.Single(), begin)
	if err != nil {
		return nil, err
	}
	j.Acknowledged, err = s.broker.TrackEnd(journal.Single().Stream)
	return j, err
}

func (s *storage) close() (err error) {
	if s.broker != nil {
		s.broker.Close()
	}
	if s.store != nil {
		err = s.store.Close()
	}
	if s.folder != nil {
		err = errors.Join(err, s.folder.Close())
	}
	return err
}
