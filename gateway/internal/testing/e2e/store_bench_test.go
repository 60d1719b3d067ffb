package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/storage/store"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

var storedMessages = flag.Int("stored", 10_000_000, "the messages for BenchmarkFullStore")

// A history is made-up traffic of the last week: one-time codes to scattered numbers, with scattered carrier ids.
type history struct{ begin timeline.Time }

func (h history) id(i int) timeline.ID {
	return timeline.FirstID(h.begin.Add(7*24*time.Hour/time.Duration(*storedMessages)*time.Duration(i))) | 1
}

func (history) number(i int) string    { return fmt.Sprintf("447%09d", i*387420489%1_000_000_000) }
func (history) carrierID(i int) string { return fmt.Sprintf("%016x", uint64(i+1)*0x9E3779B97F4A7C15) }

func (h history) log(i int) (log []byte) {
	id, words := h.id(i), fmt.Sprintf("Your code is %06d. It is valid for ten minutes. Do not share it with anyone.", i*7919%1_000_000)
	at, receipt := id.Time(), sim.Receipt(new(smpp.SubmitSM), h.carrierID(i), smpp.StateDelivered, 0)
	for _, e := range []timeline.Event{
		{Kind: timeline.KindAccepted, At: at, Envelope: &timeline.Envelope{
			Account: rig.App, From: timeline.Address{TON: 1, NPI: 1, Addr: rig.Number}, To: timeline.Address{TON: 1, NPI: 1, Addr: h.number(i)},
			Content: timeline.Content{Data: []byte(words)}, Wishes: timeline.WantSuccess, Expires: at.Add(72 * time.Hour), Route: "47DEQpj8", Units: 1,
		}},
		{Kind: timeline.KindAssigned, At: at, Carrier: "a", Plan: timeline.Plan{Parts: 1}},
		{Kind: timeline.KindDispatched, At: at},
		{Kind: timeline.KindSent, At: at + timeline.Time(20+i%50), CarrierID: h.carrierID(i), Due: at.Add(7 * 24 * time.Hour)},
		{Kind: timeline.KindReceipt, At: at + timeline.Time(2000+i%3001), State: timeline.Delivered, Error: "000", Raw: receipt.ShortMessage},
		{Kind: timeline.KindNotified, At: at + timeline.Time(2010+i%3001)},
	} {
		log = e.Append(log, id)
	}
	return log
}

// write fills a data folder through the store's own batches, which is several times quicker than sending.
func (h history) write(b *testing.B, dataDir string) {
	db, err := store.Open(dataDir, store.Options{Log: slog.New(slog.DiscardHandler)})
	rig.Must(b, err)
	batch := new(store.Batch)
	for i := range *storedMessages {
		m, log := &timeline.Message{ID: h.id(i)}, h.log(i)
		rig.Must(b, m.Fold(log))
		rig.Must(b, batch.Put(m, log, 0))
		if batch.Mark = (store.Mark{Replay: 1, Complete: true, LastID: m.ID, Totals: store.Totals{Accepted: int64(i + 1)}}); i%1000 == 0 || i == *storedMessages-1 {
			rig.Must(b, db.Commit(batch))
		}
	}
	rig.Must(b, db.Flush())
	rig.Must(b, db.Close())
}

// BenchmarkFullStore measures the real binary on ten million stored messages, through HTTP.
func BenchmarkFullStore(b *testing.B) {
	r, h := rig.New(b, rig.Setup{DataDir: b.TempDir(), Carrier: "window = 1000"}), history{timeline.At(time.Now().AddDate(0, 0, -8))}
	h.write(b, r.DataDir)
	r.Start()
	r.Kill()
	began := time.Now()
	r.Start()
	start := time.Since(began)
	if start > 5*time.Second {
		b.Errorf("a start after a kill takes %v", start)
	}
	login := r.Do("", http.MethodPost, "/login", "name="+rig.Operator+"&password="+rig.Password, "Content-Type", "application/x-www-form-urlencoded")
	session, _, _ := strings.Cut(login.Header.Get("Set-Cookie"), ";")
	for b.Loop() {
		p99 := func(name string, limit time.Duration, tries int, request func(i int) (path, want string)) {
			took := make([]time.Duration, tries)
			for try := range took {
				path, want := request(rand.N(*storedMessages))
				began := time.Now()
				body := r.Do(rig.Operator, http.MethodGet, path, "", "Cookie", session).Body
				took[try] = time.Since(began)
				rig.Contains(b, body, want)
			}
			slices.Sort(took)
			if b.ReportMetric(took[tries*99/100].Seconds()*1000, "ms-"+name); took[tries*99/100] > limit {
				b.Errorf("%s takes %v at p99", name, took[tries*99/100])
			}
		}
		const quick = 10 * time.Millisecond
		p99("get", quick, 5000, func(i int) (string, string) { return "/v1/messages/" + h.id(i).String(), h.number(i) })
		p99("to", quick, 5000, func(i int) (string, string) { return "/v1/messages?to=" + h.number(i), h.id(i).String() })
		p99("box-id", quick, 5000, func(i int) (string, string) { return "/v1/messages?q=" + h.id(i).String(), h.number(i) })
		p99("box-number", quick, 5000, func(i int) (string, string) { return "/v1/messages?q=" + h.number(i), h.id(i).String() })
		p99("box-carrier-id", quick, 5000, func(i int) (string, string) { return "/v1/messages?q=" + h.carrierID(i), h.id(i).String() })
		p99("overview", 200*time.Millisecond, 200, func(int) (string, string) { return "/", "balanced" })
		p99("scan", 5*time.Second, 5, func(int) (string, string) { return "/v1/messages?q=absent", `"stopped_early":true` })
		b.ReportMetric(start.Seconds(), "s-start")
		b.ReportMetric(float64(sizeOf(b, r.DataDir))/float64(*storedMessages), "B/message")
	}
}

func sizeOf(b *testing.B, dir string) (size int64) {
	rig.Must(b, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil { // a compaction may just have removed it
				size += info.Size()
			}
		}
		return nil
	}))
	return size
}
