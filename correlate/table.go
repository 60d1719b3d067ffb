package correlate

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/correlate/timeline"
)

const (
	bucket        = "correlation"
	bucketStream  = "KV_" + bucket
	bucketSubject = "$KV." + bucket + "."
	valueVersion  = 1
)

// Table is the key-value bucket from a carrier's id to the messages that have a
// part with that id. It is bounded by age and by count, sheds its oldest keys,
// and is not synced, so a miss proves nothing: the caller must have a fallback.
type Table struct {
	js jetstream.JetStream
	kv jetstream.KeyValue
}

// Row is one entry of a [Table].
type Row struct {
	Carrier, Key string // Key is a [timeline.CarrierKey]
	Messages     []timeline.ID
}

// OpenTable creates the bucket, or applies new bounds to it.
func OpenTable(ctx context.Context, js jetstream.JetStream, maxAge time.Duration, maxKeys int) (*Table, error) {
	// The bucket's stream is made by hand. The key-value API can neither bound
	// it by count nor exempt it from the server's sync of every write.
	_, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name:              bucketStream,
		Subjects:          []string{bucketSubject + ">"},
		MaxMsgsPerSubject: 1,
		MaxMsgs:           int64(maxKeys),
		MaxAge:            maxAge,
		Discard:           jetstream.DiscardOld,
		Storage:           jetstream.FileStorage,
		PersistMode:       jetstream.AsyncPersistMode,
		AllowDirect:       true,
		AllowRollup:       true,
		DenyDelete:        true,
	})
	if err != nil {
		return nil, fmt.Errorf("creating the correlation bucket: %w", err)
	}
	kv, err := js.KeyValue(ctx, bucket)
	if err != nil {
		return nil, fmt.Errorf("opening the correlation bucket: %w", err)
	}
	return &Table{js, kv}, nil
}

// appendKey encodes both names, because a bucket's keys allow few characters.
func appendKey(b []byte, carrier, key string) []byte {
	b = append(base64.RawURLEncoding.AppendEncode(b, []byte(carrier)), '.')
	return base64.RawURLEncoding.AppendEncode(b, []byte(key))
}

// Put writes rows. Only the last is acknowledged, which costs half as much and
// still keeps the writer from outrunning the server.
func (t *Table) Put(ctx context.Context, rows []Row) error {
	subject, value := []byte(bucketSubject), []byte{valueVersion}
	for i, row := range rows {
		subject, value = appendKey(subject[:len(bucketSubject)], row.Carrier, row.Key), value[:1]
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

// Get returns the messages that were last put under a key, if the bucket still has it.
func (t *Table) Get(ctx context.Context, carrier, key string) ([]timeline.ID, error) {
	entry, err := t.kv.Get(ctx, string(appendKey(nil, carrier, key)))
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the correlation bucket: %w", err)
	}
	value := entry.Value()
	if len(value)%8 != 1 || value[0] != valueVersion {
		return nil, fmt.Errorf("the correlation bucket holds a value of an unknown format under %s", entry.Key())
	}
	var ids []timeline.ID
	for value = value[1:]; len(value) > 0; value = value[8:] {
		ids = append(ids, timeline.ID(binary.BigEndian.Uint64(value)))
	}
	return ids, nil
}
