package store

import (
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/smsgw/smsgw/index/local"
)

// Options configure [Open].
type Options struct {
	Log *slog.Logger
	// DiskFull is called when a write finds no room. The write is retried when it returns.
	DiskFull func()
	// Export names the outside index that changes are collected for, if any.
	Export string
}

// pebble returns the options of a database that reports through opened when [pebble.Open] has returned.
func (o Options) pebble(opened *atomic.Bool, roomy bool) *pebble.Options {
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
		FS:                          vfs.OnDiskFull(vfs.Default, o.DiskFull),
		Logger:                      logger{o.Log},
	}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	// Only size starts a compaction. One for tombstones or for reads would rewrite a family of scattered keys again and again.
	options.Experimental.TombstoneDenseCompactionThreshold = -1
	options.Experimental.ReadSamplingMultiplier = -1
	if roomy { // a flush makes one file for each family
		options.TargetFileSizes[0], options.TargetFileSizes[1], options.FlushSplitBytes = 16<<20, 4<<20, 1<<30
	}
	options.Experimental.SpanPolicyFunc = func(start []byte) (pebble.SpanPolicy, []byte, error) {
		return pebble.SpanPolicy{}, endOfFamily(start), nil
	}
	options.CompactionConcurrencyRange = func() (usual, behind int) {
		if !opened.Load() {
			return 0, 1 // Open would wait for a compaction that it began, for seconds. Pebble asks again after a flush.
		} else if !roomy {
			return 1, 1
		}
		return 1, 2
	}
	options.Experimental.L0CompactionConcurrency = 20
	return options
}

type logger struct{ log *slog.Logger }

func (logger) Infof(string, ...any)             {}
func (l logger) Errorf(format string, v ...any) { l.log.Error("store: " + fmt.Sprintf(format, v...)) }

// Fatalf must not return. Nothing is lost: the next start replays the journal.
func (l logger) Fatalf(format string, v ...any) {
	l.Errorf(format, v...)
	os.Exit(1)
}
