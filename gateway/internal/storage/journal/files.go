package journal

import (
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/streamfile"
)

// Folder is where the NATS server of a single gateway keeps its files, in the data folder.
const Folder = "journal"

// Need returns what a single gateway's store needs of the journal: the frames from a
// sequence on. One that is complete can also do without any journal.
func Need(from uint64, storeComplete bool) streamfile.Need {
	return streamfile.Need{Stream: Single().Stream, From: from, MayBeMissing: storeComplete}
}

// Gap is a run of the journal's sequences that cannot be read.
type Gap struct {
	First, Last uint64
	// After and Before are when the sequences on either side were written, or zero if there is none.
	After, Before time.Time
}

// A Salvager takes what [Salvage] finds, in order.
type Salvager interface {
	Frame(sequence uint64, entries []Entry) error
	Gap(Gap)
}

// Salvage reads the journal of a single gateway from the files of its stopped server, however damaged they are. It also passes
// frames that were trimmed but are still in a file. Gaps are looked for from a sequence on. It returns the sequence after the last.
func Salvage(root string, from uint64, to Salvager) (next uint64, err error) {
	stream := Single().Stream
	var frame joiner
	var last streamfile.Record
	gapBefore := func(sequence uint64, at time.Time) {
		expected := last.Sequence + 1
		if last.Sequence == 0 {
			expected = from
		}
		if sequence > expected {
			frame = joiner{}
			to.Gap(Gap{First: expected, Last: sequence - 1, After: last.Time, Before: at})
		}
	}
	err = streamfile.Find(root, stream).Salvage(func(r streamfile.Record) error {
		gapBefore(r.Sequence, r.Time)
		last = r
		entries, err := frame.add(r.Sequence, slices.Clone(r.Data)) // a piece is kept until its frame is whole
		if err != nil || !frame.complete {
			return err
		}
		return to.Frame(frame.first, entries)
	})
	if err != nil {
		return 0, err
	}
	end, err := streamfile.ReadEndMark(root, stream)
	if err != nil && !damage.Is(err) {
		return 0, err
	}
	next = max(last.Sequence+1, end+1, from)
	gapBefore(next, time.Time{})
	return next, nil
}
