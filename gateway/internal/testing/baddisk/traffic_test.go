package baddisk

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os/exec"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

var (
	firstSeed = flag.Int("first", 0, "the first seed")
	seeds     = flag.Int("seeds", 18, "how many seeds to run on one machine; a cluster gets a quarter as many, from 20 on")
)

func TestMain(m *testing.M) { rig.Main(m) }

// exitRefused is the status after which systemd does not restart.
const exitRefused = 78

// promise is what a gateway has acknowledged of one message.
type promise struct {
	text      string
	delivered bool // and the application has had the receipt
}

// promises are by id.
type promises map[string]promise

// submit sends messages one at a time, so that each has a frame of its own.
func (p promises) submit(r *rig.Rig, n int) {
	app := r.Bind()
	defer app.Close()
	for range n {
		text := fmt.Sprintf("message %d of the damage test, %x", len(p), len(p)*0x9E3779B1)
		p[app.Submit(rig.SMS(fmt.Sprintf("4477009%05d", len(p)), text))] = promise{text: text}
	}
}

// deliver has the carrier take and deliver all messages so far, and then go down again.
func (p promises) deliver(r *rig.Rig) {
	r.Carrier.SetDown(false)
	app := r.Bind()
	defer app.Close()
	for range p {
		r.Carrier.Take().Report(smpp.StateDelivered)
		app.Next()
	}
	for id, each := range p {
		r.Await(id, "delivered", "notified")
		p[id] = promise{text: each.text, delivered: true}
	}
	r.Carrier.SetDown(true)
}

// stored returns every message that a search finds, by id.
func stored(r *rig.Rig) map[string]index.Message {
	r.T.Helper()
	all := make(map[string]index.Message)
	for cursor, more := "", true; more; more = cursor != "" {
		var answer rig.Answer
		rig.Eventually(r.T, "a search to be served", func() bool { // a node on a busy machine may be joining again
			answer = r.Do(rig.Operator, http.MethodGet, "/v1/messages?account="+rig.App+"&limit=100&cursor="+cursor, "")
			return answer.Status != http.StatusServiceUnavailable
		})
		page := rig.Decode[struct {
			Messages []index.Message
			Cursor   string
		}](r.T, answer)
		for _, m := range page.Messages {
			all[m.ID] = m
		}
		cursor = page.Cursor
	}
	return all
}

// broken returns the ids of the messages that are missing, and of those that are not as they were promised.
func (p promises) broken(found map[string]index.Message) (missing, changed []string) {
	for id, promised := range p {
		m, ok := found[id]
		if !ok {
			missing = append(missing, id)
		} else if m.Text != promised.text || promised.delivered != (m.Owner == "none") {
			changed = append(changed, id)
		}
	}
	return missing, changed
}

// sink makes a carrier take everything, and counts each text.
type sink struct {
	mu    sync.Mutex
	texts map[string]int
}

func newSink(c *rig.Carrier) *sink {
	s := &sink{texts: make(map[string]int)}
	c.Handle(func(submit *rig.Submit) {
		submit.Accept("")
		s.mu.Lock()
		defer s.mu.Unlock()
		s.texts[submit.Text()]++
	})
	return s
}

func (s *sink) count(text string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.texts[text]
}

// awaitQueued requires that each of the messages that waits for a carrier gets there.
func (s *sink) awaitQueued(t testing.TB, found map[string]index.Message) {
	t.Helper()
	for id, m := range found {
		if m.State == "queued" {
			rig.Eventually(t, "message "+id+" to reach the carrier", func() bool { return s.count(m.Text) > 0 })
		}
	}
}

// expectRefusal requires that a gateway has ended by itself with the status for damage, and has said why.
func expectRefusal(r *rig.Rig, pieces ...string) {
	r.T.Helper()
	exit, failed := errors.AsType[*exec.ExitError](r.Wait())
	if !failed || exit.ExitCode() != exitRefused {
		r.T.Fatalf("the gateway ended with %v, want the status %d", exit, exitRefused)
	}
	rig.Contains(r.T, r.Log(), pieces...)
}

// run runs a command that must succeed.
func run(r *rig.Rig, args ...string) string {
	r.T.Helper()
	out, err := r.Run(args...)
	if err != nil {
		r.T.Fatalf("smsgw %v: %v\n%s", args, err, out)
	}
	return out
}

// fail runs one that must not.
func fail(r *rig.Rig, args ...string) string {
	r.T.Helper()
	out, err := r.Run(args...)
	if err == nil {
		r.T.Fatalf("smsgw %v succeeded:\n%s", args, out)
	}
	return out
}
