package mesh_test

import (
	"bytes"
	"crypto/rand"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/smsgw/smsgw/gateway/internal/cluster/mesh"
	"github.com/smsgw/smsgw/gateway/internal/storage/broker"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// pair returns the two ends of a connection, and the far end's link to NATS.
func pair(t *testing.T) (near, far net.Conn, link *nats.Conn) {
	t.Helper()
	b, err := broker.Start(t.TempDir(), slog.New(slog.DiscardHandler))
	rig.Must(t, err)
	t.Cleanup(b.Close)
	here, err := b.Connect()
	rig.Must(t, err)
	there, err := b.Connect()
	rig.Must(t, err)
	if _, err := mesh.Dial(t.Context(), here.Conn(), "conn", "service"); err == nil {
		t.Fatal("a connection was made to nobody")
	}
	l, err := mesh.Listen(there.Conn(), "conn", "service")
	rig.Must(t, err)
	rig.Must(t, there.Conn().Flush())
	near, err = mesh.Dial(t.Context(), here.Conn(), "conn", "service")
	rig.Must(t, err)
	far, err = l.Accept()
	rig.Must(t, err)
	return near, far, there.Conn()
}

func TestSlowReaderGetsEverythingAndThenTheEnd(t *testing.T) {
	t.Parallel()
	near, far, _ := pair(t)
	sent := make([]byte, 3<<20)
	_, _ = rand.Read(sent)
	go func() {
		_, _ = near.Write(sent)
		_ = near.Close()
	}()
	got := make([]byte, len(sent)-10)
	_, err := io.ReadFull(far, got)
	rig.Must(t, err)
	time.Sleep(2500 * time.Millisecond) // past the time after which the sender is told to try again
	rest, err := io.ReadAll(far)
	rig.Must(t, err)
	rig.Equal(t, "whether all came", bytes.Equal(append(got, rest...), sent), true)
}

func TestIdleConnectionEndsWhenItsPeerHasGone(t *testing.T) {
	t.Parallel()
	near, _, link := pair(t)
	link.Close()
	rig.Must(t, near.SetReadDeadline(time.Now().Add(rig.Patience)))
	_, err := near.Read(make([]byte, 1))
	rig.Equal(t, "the read's error", err, io.EOF)
}
