package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/book"
	"github.com/smsgw/smsgw/gateway/internal/broker"
	"github.com/smsgw/smsgw/gateway/internal/disk"
	"github.com/smsgw/smsgw/gateway/internal/journal"
	"github.com/smsgw/smsgw/gateway/internal/search"
	"github.com/smsgw/smsgw/gateway/internal/store"
)

// storage is everything in the data folder.
type storage struct {
	folder *disk.Folder
	store  *store.Store
	broker *broker.Broker
	book   *book.Book
	table  *correlate.Table
}

func openStorage(ctx context.Context, c *config.Config, log *slog.Logger) (*storage, error) {
	s := new(storage)
	if err := s.open(ctx, c, log); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *storage) open(ctx context.Context, c *config.Config, log *slog.Logger) (err error) {
	if err := store.CheckFormat(c.DataDir); err != nil {
		return err
	}
	if s.folder, err = disk.Open(c.DataDir, c.Storage.MinFree.Bytes); err != nil {
		return err
	}
	s.store, err = store.Open(c.DataDir, store.Options{Log: log, DiskFull: s.awaitRoom, Export: search.ExportName(c.Elasticsearch)})
	if err != nil {
		return err
	}
	if s.broker, err = broker.Start(filepath.Join(c.DataDir, "journal"), log); err != nil {
		return err
	}
	j, err := s.openJournal(ctx)
	if err != nil {
		return err
	}
	repair := func() error { s.folder.Release(); return s.broker.Restart() }
	if s.book, err = book.Open(ctx, book.Options{Journal: j, Store: s.store, Logger: log, Repair: repair}); err != nil {
		return err
	}
	js, err := s.broker.Connect() // its own connection, so that a burst of puts never delays a frame
	if err != nil {
		return err
	}
	s.table, err = correlate.OpenTable(ctx, js, max(c.Retention.FinalState.Duration, time.Second), c.Storage.CorrelationKeys)
	return err
}

func (s *storage) openJournal(ctx context.Context) (*journal.Journal, error) {
	mark, err := s.store.Mark()
	if err != nil {
		return nil, err
	}
	js, err := s.broker.Connect()
	if err != nil {
		return nil, err
	}
	begin := uint64(0)
	if mark.Whole {
		begin = mark.Replay
	}
	j, err := journal.Open(ctx, js, begin)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("the journal is missing from %s, and the store is not complete without it; restore a backup", s.folder.Path)
	}
	return j, err
}

// awaitRoom holds back a store write that found the disk full. Pebble would give up on some, and retry others in a tight loop.
func (s *storage) awaitRoom() {
	for s.folder.Release(); s.folder.Room() == disk.None; {
		time.Sleep(100 * time.Millisecond)
	}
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
