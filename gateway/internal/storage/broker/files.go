package broker

import (
	"github.com/smsgw/smsgw/gateway/internal/storage/damage"
	"github.com/smsgw/smsgw/gateway/internal/storage/streamfile"
)

// CorrelationStream is the bucket of a single gateway. All that it holds is also in the store.
const CorrelationStream = "KV_correlation"

// CheckFiles reads the files of a server that is not running, as each start does.
func CheckFiles(dir string, needs ...streamfile.Need) (streamfile.Report, error) {
	return streamfile.Check(dir, streamfile.Options{Needs: needs, Disposable: []string{CorrelationStream}})
}

// refuseDamage comes before the server starts, because that would cut a damaged file short and so destroy the evidence.
func (b *Broker) refuseDamage(needs []streamfile.Need) error {
	report, err := CheckFiles(b.dir, needs...)
	if err != nil {
		return err
	}
	if len(report.Damage) > 0 {
		return damage.AsError(report.Damage...)
	}
	for _, warning := range report.Warnings {
		b.log.Warn("a file of NATS is incomplete, as after a power cut; nothing that was acknowledged depends on that part", "file", warning.File, "problem", warning.Problem)
	}
	return nil
}

// TrackEnd returns a function to be called with each sequence that a stream of a single gateway has
// acknowledged, by one caller at a time. A later start then refuses a stream that ends before it.
func (b *Broker) TrackEnd(stream string) (func(sequence uint64), error) {
	mark, err := streamfile.OpenEndMark(b.dir, stream)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.endMarks = append(b.endMarks, mark)
	failing := false
	return func(sequence uint64) {
		err := mark.Set(sequence)
		if err != nil && !failing {
			b.log.Warn("a stream's end mark cannot be written, so the loss of its last records would go unnoticed", "stream", stream, "error", err)
		}
		failing = err != nil
	}, nil
}
