package broker

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// bytesPerKey is about what one key of the correlation bucket takes. The bucket is kept in memory.
const bytesPerKey = 400

// checkMemory judges the memory that an account or a server allows, for so many copies of the
// correlation bucket. Without any the bucket cannot be made; with too little it refuses writes.
func (f *findings) checkMemory(whose, setting string, allowed int64, copies int) {
	needed := int64(f.correlationKeys) * bytesPerKey * int64(copies)
	switch {
	case allowed == 0:
		f.fault(fmt.Sprintf("%s may keep nothing in memory, where the correlation bucket is; raise its %s to %s",
			whose, setting, humanize.IBytes(uint64(needed))))
	case allowed > 0 && allowed < needed: // less than zero is no limit
		f.warn(fmt.Sprintf("%s may keep %s in memory, and the correlation bucket can grow to %s; raise its %s, or lower correlation_keys in [storage]",
			whose, humanize.IBytes(uint64(allowed)), humanize.IBytes(uint64(needed)), setting))
	}
}
