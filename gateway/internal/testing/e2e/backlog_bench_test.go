package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

var backlogSize = flag.Int64("backlog", 10_000_000, "the `messages` in BenchmarkBacklog; its memory bound needs millions, to fill the caches")

// BenchmarkBacklog takes one backlog through each place where a message can wait: for
// its carrier, for its receipt, and for its application. The gateway is killed at each.
// Run it with CGO_ENABLED=0, as a release is built, and with -benchtime 1x -timeout 0.
func BenchmarkBacklog(b *testing.B) {
	n, tenth := *backlogSize, *backlogSize/10
	r := rig.Start(b, rig.Setup{Carrier: "window = 1000\nrebind_delay = \"10ms\""})
	g, p := &gauge{B: b, rig: r}, newPipeline(b, r)
	g.atMost("idle-MiB", g.mebibytes("VmRSS"), 100)

	// Two tenths more make whole round trips: one before there is a backlog, and one out of its greatest depth.
	all := n + 2*tenth
	p.reporting.Store(true)
	p.listen()
	go p.submit(tenth)
	usual := g.stage("usual", p.notified.Load, tenth)
	drains := func(name string, count func() int64, to int64) {
		if rate := g.stage(name, count, to); rate < 0.8*usual {
			b.Errorf("%s: %.0f a second, want at least 80%% of the usual %.0f", name, rate, usual)
		}
	}

	r.Carrier.SetDown(true)
	g.crash("usual", tenth)
	go p.submit(all)
	g.flat("queue", p.accepted.Load, all, func(name string, count func() int64, to int64) { g.stage(name, count, to) })
	g.crash("queue", all)

	app := p.listen()
	r.Carrier.SetDown(false)
	drains("round-trips", p.notified.Load, 2*tenth)
	p.reporting.Store(false)
	app.Close()
	g.flat("send", p.taken.Load, all, drains)
	r.AwaitMetric(`smsgw_account_backlog{account="app"}`, 0)
	g.crash("send", all)

	r.Carrier.AwaitBinds(1)
	p.reporting.Store(true)
	g.flat("receipt", p.receipted.Load, all, drains)
	g.crash("receipt", all)

	p.listen()
	g.flat("notify", p.notified.Load, all, drains)
	g.crash("notify", all)
	b.ReportMetric(0, "ns/op")
}

// A gauge measures the gateway from outside.
type gauge struct {
	*testing.B
	rig *rig.Rig
}

// report also prints, because a benchmark's figures otherwise come only at its end, and not at all if it fails.
func (g *gauge) report(unit string, value float64) {
	g.ReportMetric(value, unit)
	fmt.Printf("%12.1f %s\n", value, unit)
}

func (g *gauge) atMost(unit string, value, limit float64) {
	if g.report(unit, value); value > limit {
		g.Errorf("%.1f %s, want at most %.1f", value, unit, limit)
	}
}

// stage waits for a count to reach a number, and returns its rate.
func (g *gauge) stage(name string, count func() int64, to int64) float64 {
	from, began, cpu := count(), time.Now(), g.cpu()
	for seen := from; seen < to; seen = count() {
		rig.Eventually(g, "progress in "+name, func() bool { return count() > seen })
	}
	rate := float64(to-from) / time.Since(began).Seconds()
	g.report(name+"/s", rate)
	g.report(name+"-CPU-µs", float64((g.cpu()-cpu).Microseconds())/float64(to-from))
	return rate
}

// flat runs a stage, and expects its whole to need no more memory than its first tenth, give or take the collector's timing.
func (g *gauge) flat(name string, count func() int64, to int64, run func(string, func() int64, int64)) {
	run(name+"-tenth", count, count()+*backlogSize/10)
	early := g.mebibytes("VmHWM")
	g.report(name+"-tenth-MiB", early)
	run(name, count, to)
	g.atMost(name+"-MiB", g.mebibytes("VmHWM"), min(1.1*early, 512))
}

// crash kills and starts the gateway, and weighs its data folder in between.
func (g *gauge) crash(after string, stored int64) {
	g.rig.Kill()
	var size int64
	rig.Must(g, filepath.WalkDir(filepath.Join(g.rig.DataDir, "store"), func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			size += info.Size()
		}
		return err
	}))
	g.atMost(after+"-disk-B", float64(size)/float64(stored), 600)
	began := time.Now()
	g.rig.Start()
	g.atMost(after+"-start-s", time.Since(began).Seconds(), 5)
	g.report(after+"-start-CPU-s", g.cpu().Seconds())
}

// proc returns the words that follow a label in one of the gateway's files in /proc.
func (g *gauge) proc(file, label string) []string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", g.rig.Process().Pid, file))
	rig.Must(g, err)
	_, rest, _ := strings.Cut(string(text), label)
	return strings.Fields(rest)
}

func (g *gauge) number(word string) float64 {
	n, err := strconv.ParseFloat(word, 64)
	rig.Must(g, err)
	return n
}

func (g *gauge) mebibytes(field string) float64 {
	return g.number(g.proc("status", field+":")[0]) / 1024
}

// cpu adds utime and stime, which proc(5) gives in hundredths of a second.
func (g *gauge) cpu() time.Duration {
	stat := g.proc("stat", ") ")
	return time.Duration(g.number(stat[11])+g.number(stat[12])) * 10 * time.Millisecond
}
