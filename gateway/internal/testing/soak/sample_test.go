//go:build integration

package soak

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/accounting"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const (
	streams = "journal/jetstream/$G/streams/"
	bucket  = streams + "KV_correlation"
	mib     = 1 << 20
	// tolerance is how far the median of the last quarter may lie above that of the second, beside a gauge's own slack.
	tolerance = 1.1
)

// A gauge is something that must level off.
type gauge struct {
	name  string
	slack float64 // the step in which it moves
	read  func(*rig.Rig) float64
}

var gauges = []gauge{
	{"resident MiB", 4, metric("smsgw_process_resident_memory_bytes", mib)},
	{"heap goal MiB", 2, metric("smsgw_go_memstats_next_gc_bytes", mib)},
	{"goroutines", 10, metric("smsgw_go_goroutines", 1)},
	{"open files", 10, metric("smsgw_process_open_fds", 1)},
	{"messages", 0, ledgerValue(func(l accounting.Ledger) float64 { return float64(l.Accepted - l.Removed) })},
	// If one of the next three grows, the machine is too slow for the rate.
	{"send lag s", 10, ledgerValue(func(l accounting.Ledger) float64 { return l.OldestWaiting })},
	{"notice lag s", 10, ledgerValue(func(l accounting.Ledger) float64 { return l.OldestOwed })},
	{"index lag s", 30, func(r *rig.Rig) float64 {
		return float64(time.Now().Unix()) - r.Metric("smsgw_elasticsearch_horizon_timestamp_seconds")
	}},
	{"bucket keys", 0, bucketKeys},
	{"bucket MiB", 4, folderSize(bucket)},
	{"store MiB", 8, folderSize("store")},
	{"all disk MiB", 16, folderSize(".")},
}

func metric(series string, unit float64) func(*rig.Rig) float64 {
	return func(r *rig.Rig) float64 { return r.Metric(series) / unit }
}

func ledgerOf(r *rig.Rig) accounting.Ledger {
	return rig.Decode[accounting.Ledger](r.T, r.Do(rig.Operator, http.MethodGet, "/v1/ledger", ""))
}

func ledgerValue(pick func(accounting.Ledger) float64) func(*rig.Rig) float64 {
	return func(r *rig.Rig) float64 { return pick(ledgerOf(r)) }
}

func folderSize(name string) func(*rig.Rig) float64 {
	return func(r *rig.Rig) (size float64) {
		rig.Must(r.T, filepath.Walk(filepath.Join(r.DataDir, name), func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				size += float64(info.Size()) / mib
			} else if errors.Is(err, fs.ErrNotExist) && size > 0 { // removed meanwhile
				return nil
			}
			return err
		}))
		return size
	}
}

// bucketKeys opens a copy of the bucket's files, because the gateway's own NATS server has no port to ask.
func bucketKeys(r *rig.Rig) float64 {
	dir := r.T.TempDir()
	defer func() { _ = os.RemoveAll(dir) }()
	rig.Eventually(r.T, "a copy of the bucket", func() bool { // a file can go while it is made
		return errors.Join(os.RemoveAll(dir), os.CopyFS(filepath.Join(dir, bucket), os.DirFS(filepath.Join(r.DataDir, bucket)))) == nil
	})
	s, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, NoLog: true, JetStream: true, StoreDir: filepath.Join(dir, "journal")})
	rig.Must(r.T, err)
	s.Start()
	defer s.Shutdown()
	info, err := s.Jsz(nil)
	rig.Must(r.T, err)
	rig.Equal(r.T, "streams in the copy", info.Streams, 1)
	return float64(info.Messages)
}

type sample struct {
	at     time.Duration
	values []float64 // by gauge
}

func take(r *rig.Rig, at time.Duration) sample {
	s := sample{at: at}
	for _, g := range gauges {
		s.values = append(s.values, g.read(r))
	}
	return s
}

func median(samples []sample, gauge int) float64 {
	var values []float64
	for _, s := range samples {
		values = append(values, s.values[gauge])
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// table has a row of medians for each tenth of the run.
func table(samples []sample) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	line := "up to\t"
	for _, g := range gauges {
		line += g.name + "\t"
	}
	for tenth := range slices.Chunk(samples, len(samples)/10+1) {
		line += fmt.Sprintf("\n%v\t", tenth[len(tenth)-1].at.Round(sampleEvery))
		for i := range gauges {
			line += fmt.Sprintf("%.0f\t", median(tenth, i))
		}
	}
	_, _ = fmt.Fprintln(w, line) // a builder does not fail
	_ = w.Flush()
	return text.String()
}

func expectLevel(t *testing.T, samples []sample) {
	quarter := len(samples) / 4
	for i, g := range gauges {
		before, after := median(samples[quarter:2*quarter], i), median(samples[len(samples)-quarter:], i)
		if t.Logf("%s: %.0f in the second quarter, %.0f in the last", g.name, before, after); after > before*tolerance+g.slack {
			t.Errorf("%s does not level off", g.name)
		}
	}
}
