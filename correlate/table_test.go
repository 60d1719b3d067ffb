package correlate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
)

func openTable(t *testing.T, maxKeys int) (*correlate.Table, jetstream.JetStream) {
	srv, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, JetStream: true, SyncAlways: true, StoreDir: t.TempDir()})
	must(t, err)
	srv.Start()
	t.Cleanup(func() { srv.Shutdown(); srv.WaitForShutdown() })
	if !srv.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	conn, err := nats.Connect("", nats.InProcessServer(srv))
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	must(t, err)
	table, err := correlate.OpenTable(t.Context(), js, time.Hour, maxKeys)
	must(t, err)
	return table, js
}

func numbered(n int) (rows []correlate.Row) {
	for i := range n {
		rows = append(rows, correlate.Row{Carrier: "acme", Key: fmt.Sprint(i), Messages: []timeline.ID{timeline.ID(i + 1)}})
	}
	return rows
}

// expectRows asks for the rows in one Get. The first gone of them must be missing.
func expectRows(t *testing.T, table *correlate.Table, rows []correlate.Row, gone int) {
	t.Helper()
	var asked []*correlate.Row
	for _, row := range rows {
		asked = append(asked, &correlate.Row{Carrier: row.Carrier, Key: row.Key})
	}
	must(t, table.Get(t.Context(), asked))
	for i, want := range rows {
		if i < gone {
			want.Messages = nil
		}
		if !slices.Equal(asked[i].Messages, want.Messages) {
			t.Fatalf("got %+v, want %v", *asked[i], want.Messages)
		}
	}
}

func TestTableKeepsOddKeysApart(t *testing.T) {
	table, js := openTable(t, 100)
	var rows []correlate.Row
	for i, key := range []string{"a", "a.b", "*", ">", "a b\r\n", "\x00\xff", "ü{}", strings.Repeat("9", 255)} {
		rows = append(rows,
			correlate.Row{Carrier: "acme", Key: key, Messages: []timeline.ID{timeline.ID(i + 1), 1 << 63}},
			correlate.Row{Carrier: "acme.a >", Key: key, Messages: []timeline.ID{timeline.ID(i + 100)}})
	}
	expectRows(t, table, rows, len(rows))
	must(t, table.Put(t.Context(), rows))
	expectRows(t, table, append(rows, rows[0]), 0)

	bucket, err := js.KeyValue(t.Context(), "correlation")
	must(t, err)
	if keys, err := bucket.Keys(t.Context()); err != nil || len(keys) != len(rows) {
		t.Errorf("as a key-value bucket it has the keys %q, %v", keys, err)
	}
}

func TestTableShedsItsOldestKeys(t *testing.T) {
	table, js := openTable(t, 10)
	rows := numbered(25)
	must(t, table.Put(t.Context(), rows))
	expectRows(t, table, rows, 15)

	rows[24].Messages = []timeline.ID{25, 99}
	must(t, table.Put(t.Context(), rows[24:]))
	expectRows(t, table, rows, 15)

	table, err := correlate.OpenTable(t.Context(), js, time.Hour, 3)
	must(t, err)
	expectRows(t, table, rows, 22)
}

func TestOneGetTakesMaxGetRows(t *testing.T) {
	table, _ := openTable(t, 10_000)
	rows := numbered(correlate.MaxGet)
	must(t, table.Put(t.Context(), rows))
	expectRows(t, table, rows, 0)
}

func TestValueOfAnUnknownFormatIsAnError(t *testing.T) {
	table, js := openTable(t, 10)
	_, err := js.Publish(t.Context(), "$KV.correlation.YQ.Yg", []byte("\x0212345678"))
	must(t, err)
	if err := table.Get(t.Context(), []*correlate.Row{{Carrier: "a", Key: "b"}}); err == nil || !strings.Contains(err.Error(), "unknown format") {
		t.Errorf("got %v", err)
	}
}
