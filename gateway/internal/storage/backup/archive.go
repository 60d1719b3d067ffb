// Package backup writes every message to an archive, and fills a data folder from one.
//
// An archive holds the messages' logs and nothing that follows from them, so it
// is small and does not depend on the files of Pebble or JetStream. It is the line
// "smsgw backup N", where N is the format of the journal that it was taken of, and then a gzip stream, whose
// checksum covers the rest. In that are chunks, each after its length in four
// octets: the header as JSON, each message as its id and its log,
// each row of usage as an id of zero and JSON, and an empty one.
package backup

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
)

// Magic begins every archive.
const Magic = "smsgw backup "

// maxChunk is above the largest frame, and so above any message.
const maxChunk = 64 << 20

type header struct {
	Format int          `json:"-"` // it is in the first line
	Taken  time.Time    `json:"taken"`
	LastID timeline.ID  `json:"last_id"`
	Counts []count      `json:"counts"`
	Totals store.Totals `json:"totals"`
}

type count struct {
	Account string         `json:"account"`
	Day     store.Day      `json:"day"`
	N       int64          `json:"n"`
	State   timeline.State `json:"state,omitempty"`
}

type usageRow struct {
	Key   store.UsageKey `json:"meter"`
	Usage store.Usage    `json:"usage"`
}

// Write writes a snapshot as an archive. What it leaves after an error cannot be restored.
func Write(ctx context.Context, w io.Writer, snapshot *db.Snapshot) error {
	h := header{Format: snapshot.Format, Taken: snapshot.At.UTC(), LastID: snapshot.LastID, Totals: snapshot.Totals}
	for counter, n := range snapshot.Counts {
		h.Counts = append(h.Counts, count{counter.Account, counter.Day, n, counter.State})
	}
	return write(w, h, func(visit func(timeline.ID, []byte) error) error {
		if err := snapshot.Records(func(id timeline.ID, log []byte) error { return errors.Join(visit(id, log), ctx.Err()) }); err != nil {
			return err
		}
		return snapshot.Usage(func(m store.UsageKey, u *store.Usage) error {
			row, err := json.Marshal(usageRow{m, *u})
			return errors.Join(err, visit(0, row), ctx.Err())
		})
	})
}

func write(w io.Writer, h header, records func(visit func(timeline.ID, []byte) error) error) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	_, _ = fmt.Fprintf(buffered, "%s%d\n", Magic, h.Format)    // the buffer keeps an error for Flush
	zipped, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // the level is valid
	var scratch []byte
	chunk := func(head, body []byte) error {
		scratch = append(append(binary.BigEndian.AppendUint32(scratch[:0], uint32(len(head)+len(body))), head...), body...)
		_, err := zipped.Write(scratch)
		return err
	}
	text, err := json.Marshal(h)
	if err == nil {
		err = chunk(nil, text)
	}
	if err == nil {
		err = records(func(id timeline.ID, log []byte) error {
			return chunk(binary.BigEndian.AppendUint64(nil, uint64(id)), log)
		})
	}
	if err != nil {
		return err
	}
	return errors.Join(chunk(nil, nil), zipped.Close(), buffered.Flush())
}
