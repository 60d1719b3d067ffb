//go:build integration

package soak

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// A fact is something that must be seen outside the gateway, such as the receipt for an id.
type fact struct{ what, of string }

type entry struct {
	want, got string
	times     int
	differs   bool // from one time to the next
}

// A ledger compares what was promised with what was seen, whichever comes first.
type ledger struct {
	mu      sync.Mutex
	entries map[fact]entry
}

func newLedger() *ledger { return &ledger{entries: make(map[fact]entry)} }

func (l *ledger) expect(f fact, want string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entries[f]
	e.want = want
	l.entries[f] = e
}

func (l *ledger) saw(f fact, got string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := l.entries[f]
	l.entries[f] = entry{e.want, got, e.times + 1, e.differs || (e.times > 0 && e.got != got)}
}

func (l *ledger) atApplication(r *smpp.Request) {
	defer r.Reply(nil)
	m, _ := r.Body.(*smpp.DeliverSM)
	if id, isReceipt := m.TLVs.Text(smpp.TagReceiptedMessageID); isReceipt {
		state, _ := m.TLVs.Uint(smpp.TagMessageState)
		l.saw(fact{"receipt", id}, smpp.MessageState(state).String())
	} else if content, segment, _ := text.Read((*smpp.SubmitSM)(m), text.GSM); segment.Total == 0 { // a lone part is one that a flap repeated
		l.saw(fact{"inbound", m.Source.Addr}, content.String())
	}
}

func (l *ledger) atWebhook(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Type string
		Data struct{ ID, To, State, Outcome string }
	}
	switch err := json.NewDecoder(r.Body).Decode(&call); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	case call.Type == "group.concluded":
		l.saw(fact{"outcome", call.Data.ID}, call.Data.Outcome)
	default:
		l.saw(fact{"status", call.Data.To}, call.Data.State)
	}
}

type balance struct {
	Facts, Missing, Wrong, RepeatedParts, RepeatedNotices int
	Examples                                              map[string]string // of each kind of fault
}

func (l *ledger) balance() balance {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := balance{Facts: len(l.entries), Examples: make(map[string]string)}
	for f, e := range l.entries {
		switch {
		case e.times == 0:
			b.Missing++
		case e.got != e.want || e.differs:
			b.Wrong++
		case f.what == "part":
			b.RepeatedParts += e.times - 1
			continue
		case f.what != "inbound": // which the carrier itself repeats after a flap
			b.RepeatedNotices += e.times - 1
			continue
		default:
			continue
		}
		b.Examples[fmt.Sprintf("%s %.13q for %.13q", f.what, e.got, e.want)] = f.of
	}
	return b
}

// settle waits for the last receipt to time out, and requires every fact to be as promised.
func (l *ledger) settle(t *testing.T, mostRepeated int) {
	b := l.balance()
	for end := time.Now().Add(receiptTimeout + rig.Patience); b.Missing > 0 && time.Now().Before(end); b = l.balance() {
		time.Sleep(2 * time.Second) // a balance holds up the traffic
	}
	t.Logf("%+v", b)
	if b.Missing+b.Wrong+b.RepeatedNotices > 0 || b.RepeatedParts > mostRepeated {
		t.Errorf("want nothing missing or wrong, no notice repeated, and at most %d parts repeated", mostRepeated)
	}
}
