package traffic

import "github.com/smsgw/smsgw/correlate/timeline"

// bounds are the longest delay of each bucket but the last, in milliseconds.
var bounds = [...]timeline.Time{10, 100, 250, 500, 1000, 2000, 3000, 5000, 7500, 10_000, 20_000, 30_000, 60_000, 120_000, 300_000, 900_000, 3_600_000, 21_600_000}

const buckets = len(bounds) + 1

// Histogram counts receipts by their delay.
type Histogram [buckets]uint64

func bucketOf(delay timeline.Time) int {
	for i, bound := range &bounds {
		if delay <= bound {
			return i
		}
	}
	return len(bounds)
}

// Count returns how many there are.
func (h *Histogram) Count() (n uint64) {
	for _, count := range h {
		n += count
	}
	return n
}

// Cumulative returns how many there are up to each bound, in seconds.
func (h *Histogram) Cumulative() map[float64]uint64 {
	counts := make(map[float64]uint64)
	n := uint64(0)
	for i, bound := range bounds {
		n += h[i]
		counts[float64(bound)/1000] = n
	}
	return counts
}

// quantile returns seconds, taking a bucket's delays to be spread evenly, or nil if there are none.
func (h *Histogram) quantile(q float64) *float64 {
	rank := q * float64(h.Count())
	low := 0.0
	if rank == 0 {
		return nil
	}
	for i, bound := range bounds {
		if n := float64(h[i]); rank <= n {
			low += (float64(bound) - low) * rank / n
			break
		}
		rank, low = rank-float64(h[i]), float64(bound)
	}
	return new(float64(int64(low+0.5)) / 1000)
}
