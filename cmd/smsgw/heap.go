package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// usualMemory is what the Go runtime may use, unless the live data needs more.
	usualMemory = 448 << 20
	// The heap may grow between collections by what is allocated in collectEvery, within these percentages of the live data.
	collectEvery = 6 * time.Second
	leastGrowth  = 50
	mostGrowth   = 400

	tendEvery = time.Second / 4
)

// tendHeap spends memory on collecting garbage less often, but only as much as the load calls for.
// The limit rises with the live data, so that a large gateway is not kept collecting.
func tendHeap(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return // the operator knows better
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	var before uint64
	var growth int
	var limit int64
	for tick := time.Tick(tendEvery); ; {
		metrics.Read(samples)
		live := samples[0].Value.Uint64()
		allocated := samples[1].Value.Uint64()
		// Each of these calls stops the world for a moment.
		if wanted := heapGrowth(live, allocated-before); wanted != growth {
			growth = wanted
			debug.SetGCPercent(growth)
		}
		if wanted := max(usualMemory, int64(live)*4/3); wanted != limit {
			limit = wanted
			debug.SetMemoryLimit(limit)
		}
		before = allocated
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// heapGrowth returns the percentage for the bytes that were allocated in the last tendEvery, in steps of leastGrowth.
func heapGrowth(live, allocated uint64) int {
	percent := 100 * allocated * uint64(collectEvery/tendEvery) / max(live, 1)
	return int(min(max(percent/leastGrowth*leastGrowth, leastGrowth), mostGrowth))
}
