package journal_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/smsgw/smsgw/gateway/internal/storage/broker"
	"github.com/smsgw/smsgw/gateway/internal/storage/journal"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig/natstest"
)

func startBroker(t *testing.T) (*broker.Broker, jetstream.JetStream) {
	t.Helper()
	b, err := broker.Start(t.TempDir(), slog.New(slog.DiscardHandler))
	rig.Must(t, err)
	t.Cleanup(b.Close)
	js, err := b.Connect()
	rig.Must(t, err)
	return b, js
}

// takeOver opens the journal as a new writer, and returns the events from a frame on.
func takeOver(t *testing.T, js jetstream.JetStream, from uint64) (j *journal.Journal, events string, err error) {
	t.Helper()
	j, err = journal.Open(t.Context(), js, journal.Single(), from)
	rig.Must(t, err)
	err = j.Replay(t.Context(), from, func(_ uint64, entries []journal.Entry) error {
		for _, e := range entries {
			events += string(e.Event)
		}
		return nil
	})
	return j, events, err
}

func frame(event string) *journal.Frame {
	f := new(journal.Frame)
	f.Add(journal.Entry{Message: 1, Event: []byte(event)})
	return f
}

func TestEarlierWriterIsFenced(t *testing.T) {
	t.Parallel()
	_, js := startBroker(t)
	old, _, err := takeOver(t, js, 1)
	rig.Must(t, errors.Join(err, old.Append(t.Context(), frame("a"))))
	current, _, err := takeOver(t, js, 1)
	rig.Must(t, err)
	rig.Equal(t, "the old writer's error", old.Append(t.Context(), frame("x")), journal.ErrFenced)
	rig.Must(t, current.Append(t.Context(), frame("b")))
	_, events, err := takeOver(t, js, 1)
	rig.Must(t, err)
	rig.Equal(t, "events", events, "ab")
}

// forgetful loses the answer to a publish when it is told to.
type forgetful struct {
	jetstream.JetStream
	lose bool
}

func (f *forgetful) Publish(ctx context.Context, subject string, data []byte, opts ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	ack, err := f.JetStream.Publish(ctx, subject, data, opts...)
	if f.lose {
		f.lose = false
		return nil, context.DeadlineExceeded
	}
	return ack, err
}

func TestRetriedFrameIsStoredOnceEvenAcrossARestartOfTheBroker(t *testing.T) {
	t.Parallel()
	b, js := startBroker(t)
	link := &forgetful{JetStream: js}
	j, _, err := takeOver(t, link, 1)
	rig.Must(t, err)
	link.lose = true
	rig.Equal(t, "whether the first try failed", j.Append(t.Context(), frame("a")) != nil, true)
	rig.Must(t, b.Restart())
	rig.Eventually(t, "the retry", func() bool { return j.Append(t.Context(), frame("a")) == nil })
	rig.Must(t, j.Append(t.Context(), frame("b")))
	_, events, err := takeOver(t, js, 1)
	rig.Must(t, err)
	rig.Equal(t, "events", events, "ab")
}

func TestTrimKeepsWhatIsNeededAndAGapIsNeverSkipped(t *testing.T) {
	t.Parallel()
	_, js := startBroker(t)
	j, _, err := takeOver(t, js, 100) // as beside a restored store
	rig.Must(t, err)
	for _, event := range []string{"a", "b", "c", "d"} {
		rig.Must(t, j.Append(t.Context(), frame(event)))
	}
	rig.Must(t, j.Trim(t.Context(), 103))
	j, events, err := takeOver(t, js, 103)
	rig.Must(t, err)
	rig.Equal(t, "events", events, "cd")
	for _, from := range []uint64{101, j.Next() + 1} {
		_, _, err = takeOver(t, js, from)
		rig.Contains(t, fmt.Sprint(err), journal.ErrGap.Error())
	}
}

// A gap makes a node throw its store away, and that may be the only one left.
// replicated returns a journal on three servers, whose first frame will be 100.
func replicated(t *testing.T) (*journal.Journal, *nats.Conn) {
	t.Helper()
	servers := natstest.Start(t, natstest.Config, natstest.Config, natstest.Config)
	servers.AwaitHealthy()
	conn, err := nats.Connect(servers.URLs[0], nats.UserInfo("smsgw", "sms-password"))
	rig.Must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	rig.Must(t, err)
	var j *journal.Journal
	rig.Eventually(t, "the stream", func() bool {
		j, err = journal.Open(t.Context(), js, journal.Spec{Stream: "J", Subject: "smsgw.j", Replicas: 3}, 100)
		return err == nil
	})
	return j, conn
}

func TestFramesAreStoredOnceWhileLeadersChange(t *testing.T) {
	t.Parallel()
	j, conn := replicated(t)
	var want, got string
	for i := range 40 {
		if i%10 == 5 {
			rig.Must(t, conn.Publish("$JS.API.STREAM.LEADER.STEPDOWN.J", nil))
		}
		f := frame(fmt.Sprint(i, " "))
		rig.Eventually(t, "the frame to be stored", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
			defer cancel()
			return j.Append(ctx, f) == nil
		})
		want += fmt.Sprint(i, " ")
	}
	from := uint64(100)
	rig.Eventually(t, "the frames to be read", func() bool {
		from, _ = j.Read(t.Context(), from, func(_ uint64, entries []journal.Entry) error { got += string(entries[0].Event); return nil })
		return from >= 140
	})
	rig.Equal(t, "the events", got, want)
}

func TestReplicaThatIsBehindIsNotTakenForAGap(t *testing.T) {
	t.Parallel()
	j, _ := replicated(t)
	var err error
	for from, gap := range map[uint64]bool{99: true, 101: false} {
		rig.Eventually(t, "an answer", func() bool {
			_, err = j.Read(t.Context(), from, nil)
			return err == nil || strings.Contains(err.Error(), "the store needs")
		})
		rig.Equal(t, "whether it fails, and for good", [2]bool{err != nil, errors.Is(err, journal.ErrGap)}, [2]bool{true, gap})
	}
}

func TestMissingJournalIsNotSilentlyMadeAnew(t *testing.T) {
	t.Parallel()
	_, js := startBroker(t)
	if _, err := journal.Open(t.Context(), js, journal.Single(), 0); !errors.Is(err, jetstream.ErrStreamNotFound) {
		t.Errorf("Open gives %v", err)
	}
}
