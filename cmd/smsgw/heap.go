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
	// heapGrowth is the percentage by which a small heap may grow between collections.
	heapGrowth = 400
)

// tendHeap spends a fixed amount of memory on collecting garbage less often.
// The limit rises with the live data, so that a large gateway is not kept collecting.
func tendHeap(ctx context.Context) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return // the operator knows better
	}
	debug.SetGCPercent(heapGrowth)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for tick := time.Tick(time.Second); ; {
		metrics.Read(live)
		debug.SetMemoryLimit(max(usualMemory, int64(live[0].Value.Uint64())*4/3))
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}
