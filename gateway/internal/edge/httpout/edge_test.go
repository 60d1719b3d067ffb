package httpout

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
)

const (
	handset  = "447700900456"
	password = "example0token"
)

// A bench is the edge with one carrier, whose supplier and core it plays.
type bench struct {
	*supplier
	t       testing.TB
	carrier *settings.Carrier

	mu        sync.Mutex
	answer    http.HandlerFunc
	requests  []string // each as its method, its target and its body
	delivered []link.Delivery
	unable    bool
	joining   bool
}

func newBench(t testing.TB, kind, keys string) *bench {
	t.Helper()
	b := &bench{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		b.mu.Lock()
		b.requests = append(b.requests, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
		answer := b.answer
		b.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	const file = "data_dir = \"data\"\nhttp.public_url = \"https://gw.example.com\"\n[[carrier]]\nname = \"c\"\nkind = %q\nurl = %q\nuser = \"AC7\"\npassword = %q\n%s"
	c, err := config.Parse("smsgw.toml", fmt.Appendf(nil, file, kind, server.URL, password, keys))
	rig.Must(t, err)
	edge := New(b, func() bool { return true }, capture.New(c), slog.New(slog.DiscardHandler))
	edge.Configure(c.Carriers)
	b.supplier, b.carrier = edge.supplier("c"), settings.New(c).Carrier("c")
	t.Cleanup(b.transport.CloseIdleConnections)
	return b
}

func (*bench) AttachSupplier(string, int, Abilities, Sender) (detach func()) { return func() {} }

func (b *bench) Deliver(_ context.Context, _ string, sm *smpp.DeliverSM, done func(link.Claim)) {
	b.delivered = append(b.delivered, pdu.ReadDelivery(b.carrier, sm))
	done(link.Claim{Taken: !b.unable})
}

func (b *bench) answerWith(answer http.HandlerFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.answer = answer
}

func (b *bench) answers(status int, body string) {
	b.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func (b *bench) got() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.requests
}

func message(words string) *Message {
	return &Message{Reference: "r-1", From: Address{Plain: "Shop", E164: "Shop"}, To: Address{Plain: handset, E164: "+" + handset}, Text: words}
}

// callBack makes a callback to the carrier's own address. The header is in pairs.
func (b *bench) callBack(query, body string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodPost, string(b.CallbackURL), strings.NewReader(body))
	r.URL.RawQuery = query
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	w := httptest.NewRecorder()
	b.edge.Serve(http.NotFoundHandler(), func() bool { return !b.joining }).ServeHTTP(w, r)
	return w
}
