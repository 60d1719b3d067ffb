package correlate

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/smsgw/smsgw/correlate/timeline"
)

const valueVersion = 1

// Table is the key-value bucket from a carrier's id to the messages that have a
// part with that id. It is bounded by age and by count, sheds its oldest keys,
// and is not synced, so a miss proves nothing: the caller must have a fallback.
type Table struct {
	js              jetstream.JetStream
	stream, subject string
}

// Row is one entry of a [Table].
type Row struct {
	Carrier, Key string // Key is a [timeline.CarrierKey]
	Messages     []timeline.ID
}

// OpenTable creates the bucket, or applies new bounds to it.
func OpenTable(ctx context.Context, js jetstream.JetStream, maxAge time.Duration, maxKeys int) (*Table, error) {
	t, stream := describe(js, "correlation", maxAge, maxKeys)
	stream.Storage, stream.PersistMode = jetstream.FileStorage, jetstream.AsyncPersistMode
	if _, err := js.CreateOrUpdateStream(ctx, stream); err != nil {
		return nil, fmt.Errorf("creating the correlation bucket: %w", err)
	}
	return t, nil
}

// OpenSharedTable does the same for the bucket of a cluster. That is in memory, because a replicated stream on file syncs every write.
func OpenSharedTable(ctx context.Context, js jetstream.JetStream, bucket string, replicas int, maxAge time.Duration, maxKeys int) (*Table, error) {
	t, stream := describe(js, bucket, maxAge, maxKeys)
	stream.Storage, stream.Replicas = jetstream.MemoryStorage, replicas
	if has, err := js.Stream(ctx, t.stream); err == nil && has.CachedInfo().Config.MaxAge == maxAge && has.CachedInfo().Config.MaxMsgs == stream.MaxMsgs {
		return t, nil // a change needs more of the cluster than its use does
	}
	if _, err := js.CreateOrUpdateStream(ctx, stream); err != nil {
		return nil, fmt.Errorf("creating the correlation bucket: %w", err)
	}
	return t, nil
}

// describe makes a bucket's stream by hand. The key-value API can neither bound
// it by count nor exempt it from the server's sync of every write.
func describe(js jetstream.JetStream, bucket string, maxAge time.Duration, maxKeys int) (*Table, jetstream.StreamConfig) {
	t := &Table{js, "KV_" + bucket, "$KV." + bucket + "."}
	return t, jetstream.StreamConfig{
		Name:              t.stream,
		Subjects:          []string{t.subject + ">"},
		MaxMsgsPerSubject: 1,
		MaxMsgs:           int64(maxKeys),
		MaxAge:            maxAge,
		Discard:           jetstream.DiscardOld,
		AllowDirect:       true,
		AllowRollup:       true,
		DenyDelete:        true,
	}
}

// appendKey encodes both names, because a bucket's keys allow few characters.
func appendKey(b []byte, carrier, key string) []byte {
	b = append(base64.RawURLEncoding.AppendEncode(b, []byte(carrier)), '.')
	return base64.RawURLEncoding.AppendEncode(b, []byte(key))
}

// Put writes rows. Only the last is acknowledged, which costs half as much and
// still keeps the writer from outrunning the server.
func (t *Table) Put(ctx context.Context, rows []Row) error {
	subject := []byte(t.subject)
	value := []byte{valueVersion}
	for i, row := range rows {
		subject = appendKey(subject[:len(t.subject)], row.Carrier, row.Key)
		value = value[:1]
		for _, id := range row.Messages {
			value = binary.BigEndian.AppendUint64(value, uint64(id))
		}
		var err error
		if i < len(rows)-1 {
			err = t.js.Conn().Publish(string(subject), value)
		} else {
			_, err = t.js.Publish(ctx, string(subject), value)
		}
		if err != nil {
			return fmt.Errorf("writing to the correlation bucket: %w", err)
		}
	}
	return nil
}

// MaxGet is the most rows that one [Table.Get] takes. The limit is the server's.
const MaxGet = 1024

// Get sets the messages of each row whose key the bucket still has. It asks for
// them all at once, which costs a fraction of asking for each.
func (t *Table) Get(ctx context.Context, rows []*Row) error {
	if len(rows) == 0 {
		return nil
	}
	bySubject := make(map[string][]*Row, len(rows))
	for _, row := range rows {
		subject := string(appendKey([]byte(t.subject), row.Carrier, row.Key))
		bySubject[subject] = append(bySubject[subject], row)
	}
	entries, err := jetstreamext.GetLastMsgsFor(ctx, t.js, t.stream, slices.Collect(maps.Keys(bySubject)))
	if err != nil {
		return fmt.Errorf("reading the correlation bucket: %w", err)
	}
	for entry, err := range entries {
		switch {
		case errors.Is(err, jetstreamext.ErrNoMessages):
			return nil
		case err != nil:
			return fmt.Errorf("reading the correlation bucket: %w", err)
		case len(entry.Data)%8 != 1 || entry.Data[0] != valueVersion:
			return fmt.Errorf("the correlation bucket holds a value of an unknown format under %s", entry.Subject)
		}
		for _, row := range bySubject[entry.Subject] {
			for id := range slices.Chunk(entry.Data[1:], 8) {
				row.Messages = append(row.Messages, timeline.ID(binary.BigEndian.Uint64(id)))
			}
		}
	}
	return ctx.Err()
}
