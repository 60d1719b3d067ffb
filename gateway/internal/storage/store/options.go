package store

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/tablefile"
	"github.com/smsgw/smsgw/index/local"
)

// Options configure [Open].
type Options struct {
	Log *slog.Logger
	// DiskFull is called when a write finds no room. The write is retried when it returns.
	DiskFull func()
	// Export names the outside index that changes are collected for, if any.
	Export string
	// Damage, if it is set, is told of damaged files, and the store looks for them in the background.
	Damage *damage.Register
}

// A tuning is what depends on the size of the store's disk.
type tuning struct {
	l0FileSize, baseFileSize, flushSplitBytes int64 // zero for Pebble's defaults
	maxCompactions                            int
	endMarkersEvery                           int // keys; zero for none
}

// tuningFor gives a disk under 4 GiB small files, which it compacts a few at a time. On a larger
// one a flush makes one file for each family. A dozen of those can be 200 MiB, and need as much again to be compacted.
func tuningFor(diskBytes uint64) tuning {
	if diskBytes < 4<<30 {
		return tuning{maxCompactions: 1}
	}
	return tuning{l0FileSize: 16 << 20, baseFileSize: 4 << 20, flushSplitBytes: 1 << 30, maxCompactions: 2, endMarkersEvery: 5000}
}

func (s *Store) pebbleOptions(o Options, t tuning, compactions *scheduler) *pebble.Options {
	options := &pebble.Options{
		FormatMajorVersion:          pebble.FormatFlushableIngestExcises, // pinned: raising it is a change of our format
		Comparer:                    local.Comparer(),
		DisableWAL:                  true,
		CacheSize:                   72 << 20, // the memtables are counted in this
		MemTableSize:                16 << 20,
		MemTableStopWritesThreshold: 4,
		L0CompactionThreshold:       24,
		L0StopWritesThreshold:       64,
		LBaseMaxBytes:               64 << 20,
		FS:                          vfs.OnDiskFull(tablefile.GuardFooters(vfs.Default), o.DiskFull),
		Logger:                      logger{o.Log},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	// Only size starts a compaction. One for tombstones or for reads would rewrite a family of scattered keys again and again.
	options.Experimental.TombstoneDenseCompactionThreshold = -1
	options.Experimental.ReadSamplingMultiplier = -1
	options.TargetFileSizes[0] = t.l0FileSize
	options.TargetFileSizes[1] = t.baseFileSize
	options.FlushSplitBytes = t.flushSplitBytes
	options.Experimental.SpanPolicyFunc = func(start []byte) (pebble.SpanPolicy, []byte, error) {
		return pebble.SpanPolicy{}, endOfFamily(start), nil
	}
	options.CompactionConcurrencyRange = func() (usual, behind int) { return 1, t.maxCompactions }
	options.Experimental.L0CompactionConcurrency = 20
	options.Experimental.CompactionScheduler = compactions
	options.EventListener = s.eventListener(compactions)
	return options
}

// eventListener keeps the gateway going on a damaged file. By default Pebble ends the process.
func (s *Store) eventListener(compactions *scheduler) *pebble.EventListener {
	var lastCompactionError atomic.Pointer[error]
	return &pebble.EventListener{
		DataCorruption: func(info pebble.DataCorruptionInfo) { s.damage.Add(findingOf(info)) },
		CompactionEnd: func(info pebble.CompactionInfo) {
			if info.Err != nil && !errors.Is(info.Err, pebble.ErrCancelledCompaction) {
				lastCompactionError.Store(&info.Err)
				compactions.noteFailure()
			}
		},
		BackgroundError: func(err error) {
			if !damage.Is(s.ReadError(err)) {
				s.log.Error("the store's work in the background failed", "error", err)
				return
			}
			// Pebble collects a table's statistics in a tight loop until it succeeds. That, unlike a compaction, holds no lock here.
			if last := lastCompactionError.Load(); last == nil || !errors.Is(err, *last) {
				time.Sleep(scheduleEvery)
			}
		},
	}
}

type logger struct{ log *slog.Logger }

func (logger) Infof(string, ...any)             {}
func (l logger) Errorf(format string, v ...any) { l.log.Error("store: " + fmt.Sprintf(format, v...)) }

// Fatalf must not return. Nothing is lost: the next start replays the journal.
func (l logger) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	os.Exit(1)
}
