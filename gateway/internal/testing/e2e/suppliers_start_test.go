package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/tool/httpsim"
)

const (
	supplierUser = "AC00000000000000000000000000000007"
	// supplierPassword has what must be escaped in a URL.
	supplierPassword = "t0ken+&/=Zq9"
)

// describedSupplier describes the simulator's generic supplier, as docs/suppliers.md does.
const describedSupplier = `
[carrier.request]
path = "/send"
headers = { Authorization = "Bearer {{password}}" }
body = '{"to": "{{to}}", "from": "{{from}}", "text": "{{text}}", "callback": "{{callback}}"}'
[carrier.answer]
id = "result.id"
status = "result.status"
accepted = '^accepted$'
account = '^no_funds$'
[carrier.callback]
id = "id"
status = "status"
to = "to"
[carrier.inbound]
id = "id"
from = "from"
to = "to"
text = "text"
[carrier.poll]
path = "/status?id={{id}}"
status = "result.status"
`

// A supplier is a simulated one, whose test says what becomes of each text.
type supplier struct {
	*httpsim.Supplier
	kind   httpsim.Kind
	server *httptest.Server
	// decide, if set, takes the place of the fates.
	decide atomic.Pointer[func(*httpsim.Message) httpsim.Fate]

	mu           sync.Mutex
	fates        map[string][]httpsim.Fate // by text, for each try in turn; after those it is delivered
	got          map[string][]*httpsim.Message
	active, most int // requests at once
}

func newSupplier(t testing.TB, o httpsim.Options) *supplier {
	t.Helper()
	s := &supplier{kind: o.Kind, fates: make(map[string][]httpsim.Fate), got: make(map[string][]*httpsim.Message)}
	o.User, o.Password, o.Decide = supplierUser, supplierPassword, s.fateOf
	var err error
	s.Supplier, err = httpsim.New(o)
	rig.Must(t, err)
	t.Cleanup(s.Close)
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.count(+1)
		defer s.count(-1)
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(s.server.Close)
	return s
}

func (s *supplier) count(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active += change
	s.most = max(s.most, s.active)
}

func (s *supplier) mostAtOnce() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.most
}

func (s *supplier) fateOf(m *httpsim.Message) (fate httpsim.Fate) {
	if decide := s.decide.Load(); decide != nil {
		return (*decide)(m)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if tries := len(s.got[m.Text]); tries < len(s.fates[m.Text]) {
		fate = s.fates[m.Text][tries]
	}
	s.got[m.Text] = append(s.got[m.Text], m)
	return fate
}

func (s *supplier) plan(words string, fates ...httpsim.Fate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fates[words] = fates
}

// tries returns what came with a text.
func (s *supplier) tries(words string) []*httpsim.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.got[words])
}

// table returns a [[carrier]] that is named after its kind.
func (s *supplier) table(keys string) string {
	table := fmt.Sprintf("[[carrier]]\nname = %q\nkind = %[1]q\nurl = %q\nuser = %q\npassword = %q\n%s\n", s.kind, s.server.URL, supplierUser, supplierPassword, keys)
	if s.kind == httpsim.Generic {
		return table + describedSupplier
	}
	return table
}

// route returns a [[route]] with the supplier first and the rig's SMSC behind it.
func (s *supplier) route(keys string) string {
	return fmt.Sprintf("[[route]]\ncarriers = [{name = %q}, {name = \"a\", tier = 2}]\n%s\n", s.kind, keys)
}

// connect gives the supplier its address for inbound messages, as an operator would, and returns that.
func (s *supplier) connect(r *rig.Rig) (address string) {
	for _, each := range fetch[gateway.Callbacks](r, rig.Operator, "/v1/callbacks").Callbacks {
		if each.Carrier == string(s.kind) {
			address = each.URL
		}
	}
	s.SetInboundURL(address)
	return address
}

func (s *supplier) awaitCallbacks(t testing.TB) {
	t.Helper()
	rig.Eventually(t, "every callback to be acknowledged", func() bool { return s.Counts().Waiting == 0 })
}
