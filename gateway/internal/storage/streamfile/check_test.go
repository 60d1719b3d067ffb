package streamfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withServer runs the real server on a folder, which is what pins the format.
func withServer(t testing.TB, root string, use func(jetstream.JetStream)) {
	t.Helper()
	s, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, NoLog: true, JetStream: true, StoreDir: root})
	must(t, err)
	s.Start()
	defer s.WaitForShutdown()
	defer s.Shutdown()
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("the server did not start")
	}
	conn, err := nats.Connect("", nats.InProcessServer(s))
	must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	must(t, err)
	use(js)
}

const records = 5

func content(sequence uint64) []byte { return fmt.Appendf(nil, "record %d", sequence) }

// written is a server's folder with the stream S, whose even records have headers.
type written struct {
	root, blockPath string
	block           []byte
	lastOffset      int
}

func write(t testing.TB, config jetstream.StreamConfig) written {
	w := written{root: t.TempDir()}
	withServer(t, w.root, func(js jetstream.JetStream) {
		config.Name = "S"
		_, err := js.CreateStream(t.Context(), config)
		must(t, err)
		for sequence := uint64(1); sequence <= records; sequence++ {
			var options []jetstream.PublishOpt
			if sequence%2 == 0 {
				options = append(options, jetstream.WithExpectLastSequence(sequence-1))
			}
			_, err := js.Publish(t.Context(), "S", content(sequence), options...)
			must(t, err)
		}
	})
	w.blockPath = filepath.Join(Find(w.root, "S").blocksDir(), "1.blk")
	var err error
	w.block, err = os.ReadFile(w.blockPath)
	must(t, err)
	w.lastOffset = bytes.Index(w.block, content(records-1)) + len(content(records-1)) + checksumLength
	return w
}

func (w written) setBlock(t *testing.T, block []byte) {
	must(t, os.WriteFile(w.blockPath, block, 0o600))
}

func (w written) setEnd(t *testing.T, sequence uint64) {
	mark, err := OpenEndMark(w.root, "S")
	must(t, err)
	must(t, mark.Set(sequence))
	must(t, mark.Close())
}

func (w written) damaged(t *testing.T, o Options) bool {
	report, err := Check(w.root, o)
	must(t, err)
	return len(report.Damage) > 0
}

func (w written) salvaged(t *testing.T) (sequences []uint64) {
	must(t, Find(w.root, "S").Salvage(func(r Record) error {
		if !bytes.Equal(r.Data, content(r.Sequence)) {
			t.Errorf("record %d holds %q", r.Sequence, r.Data)
		}
		sequences = append(sequences, r.Sequence)
		return nil
	}))
	return sequences
}

func TestEveryFlippedBitIsFoundAndCorrected(t *testing.T) {
	w := write(t, jetstream.StreamConfig{})
	w.setEnd(t, records)
	if report, err := Check(w.root, Options{}); err != nil || report.Damage != nil || report.Warnings != nil {
		t.Fatalf("a sound stream gives %+v and %v", report, err)
	}
	for bit := range 8 * len(w.block) {
		flipped := slices.Clone(w.block)
		flipped[bit/8] ^= 1 << (bit % 8)
		w.setBlock(t, flipped)
		if !w.damaged(t, Options{}) || len(w.salvaged(t)) != records {
			t.Fatalf("bit %d is not found, or leaves only %v", bit, w.salvaged(t))
		}
	}
}

func TestTornLastWritePassesUnlessItWasAcknowledged(t *testing.T) {
	w := write(t, jetstream.StreamConfig{})
	for kept := w.lastOffset; kept < len(w.block)-checksumLength; kept++ {
		for _, torn := range [][]byte{w.block[:kept], slices.Concat(w.block[:kept], make([]byte, len(w.block)-kept))} {
			w.setBlock(t, torn)
			for end, want := range map[uint64]bool{records - 2: false, records - 1: false, records: true} {
				w.setEnd(t, end)
				if w.damaged(t, Options{}) != want {
					t.Fatalf("with %d of %d bytes and %d acknowledged, damage is not %v", kept, len(w.block), end, want)
				}
			}
		}
	}
}

func TestOnlyAStreamThatIsSyncedCanBeDamaged(t *testing.T) {
	for mode, want := range map[jetstream.PersistModeType]bool{jetstream.DefaultPersistMode: true, jetstream.AsyncPersistMode: false} {
		w := write(t, jetstream.StreamConfig{PersistMode: mode})
		clear(w.block[10:30])
		w.setBlock(t, w.block)
		if w.damaged(t, Options{}) != want {
			t.Errorf("in the mode %v, damage is not %v", mode, want)
		}
	}
}

func TestWhatTheReaderNeedsMustBeThere(t *testing.T) {
	w := write(t, jetstream.StreamConfig{})
	withServer(t, w.root, func(js jetstream.JetStream) {
		stream, err := js.Stream(t.Context(), "S")
		must(t, err)
		must(t, stream.Purge(t.Context(), jetstream.WithPurgeSequence(3)))
	})
	for need, want := range map[Need]bool{
		{Stream: "S", From: 2}:                     true,
		{Stream: "S", From: 3}:                     false,
		{Stream: "S", From: records + 1}:           false,
		{Stream: "S", From: records + 2}:           true,
		{Stream: "T", From: 1}:                     true,
		{Stream: "T", From: 1, MayBeMissing: true}: false,
	} {
		if w.damaged(t, Options{Needs: []Need{need}}) != want {
			t.Errorf("for %+v, damage is not %v", need, want)
		}
	}
}

func TestPurgeThatWasCutOffIsNoDamage(t *testing.T) {
	w := write(t, jetstream.StreamConfig{})
	w.setEnd(t, records)
	withServer(t, w.root, func(js jetstream.JetStream) {
		stream, err := js.Stream(t.Context(), "S")
		must(t, err)
		must(t, stream.Purge(t.Context()))
	})
	dir := Find(w.root, "S").Dir
	must(t, os.Rename(filepath.Join(dir, blocksFolder), filepath.Join(dir, purgedFolder)))
	if w.damaged(t, Options{}) {
		t.Error("it is taken for damage")
	}
}

func TestServerTakesACopyWithoutItsBadRecordOrItsSettings(t *testing.T) {
	w, to := write(t, jetstream.StreamConfig{}), t.TempDir()
	clear(w.block[bytes.Index(w.block, content(2)):][:5])
	w.setBlock(t, w.block)
	must(t, os.Remove(Find(w.root, "S").settingsPath()))
	lost, err := Find(w.root, "S").CopySound(w.root, to)
	if err != nil || len(lost) != 1 {
		t.Fatalf("the copy lacks %q: %v", lost, err)
	}
	if report, err := Check(to, Options{}); err != nil || report.Damage != nil {
		t.Fatalf("the copy gives %+v and %v", report, err)
	}
	withServer(t, to, func(js jetstream.JetStream) {
		stream, err := js.Stream(t.Context(), "S")
		must(t, err)
		if state := stream.CachedInfo().State; state.Msgs != records-1 || state.LastSeq != records {
			t.Errorf("the server has %+v", state)
		}
	})
}

func FuzzSpans(f *testing.F) {
	f.Add(write(f, jetstream.StreamConfig{}).block)
	f.Fuzz(func(t *testing.T, block []byte) {
		var joined []byte
		for s := range (parser{checksum: newChecksum("S-1"), takes: settings{Subjects: []string{"S"}}.takes}).spans(block) {
			joined = append(joined, s.raw...)
		}
		if !bytes.Equal(joined, block) {
			t.Fatal("the spans are not the block")
		}
	})
}
