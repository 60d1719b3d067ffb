package httpout

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
)

// maxRetryAfter bounds how long one answer can hold a carrier back.
const maxRetryAfter = 15 * time.Minute

// A supplier is one carrier under one set of connection settings, on this node.
type supplier struct {
	config.Connection
	name      string
	host      string
	edge      *Edge
	kind      kind
	transport *http.Transport
	evidence  evidence
	capture   *capture.Bind
	log       *slog.Logger
	dialect   atomic.Pointer[correlate.Dialect] // which may change while the connections stay

	formerKeys                        []formerKey
	accountWarnings, callbackWarnings rate.Sometimes

	mu        sync.Mutex
	notBefore time.Time // from Retry-After
}

func (e *Edge) newSupplier(c *config.Carrier) *supplier {
	s := &supplier{
		Connection: c.Connection, name: c.Name, edge: e, log: e.log.With("carrier", c.Name),
		accountWarnings: rate.Sometimes{Interval: time.Minute}, callbackWarnings: rate.Sometimes{Interval: time.Minute},
	}
	if base, err := url.Parse(c.URL); err == nil { // the settings have passed their checks
		s.host = base.Host
	}
	s.kind = newKind(&s.Connection)
	s.transport = newTransport(&s.Connection, e.leased)
	s.evidence = newEvidence(&s.Connection)
	s.capture = e.captures.Supplier(c.Name, c.Kind, s.host)
	return s
}

// send makes one request for a message, and says how it ended.
func (s *supplier) send(ctx context.Context, m *Message) link.Result {
	// Other journals, and parts that waited for the window, have not heard of a Retry-After.
	if wait := s.heldBack(); wait > 0 {
		return link.Result{Outcome: link.Refused, About: link.AboutRate, Temporary: true, RetryAfter: wait, Reason: "the carrier has asked for a pause"}
	}
	a, err := s.call(ctx, s.kind.submit(m))
	if errors.Is(err, errNoConnection) {
		return link.Result{Outcome: link.NotSent, LinkLost: true, Reason: err.Error()}
	} else if err != nil {
		return link.Result{Outcome: link.InDoubt, Reason: err.Error()}
	}
	v := s.kind.judge(m, a)
	if v.fault != noFault {
		v.code = word(s.evidence.withoutSecrets(v.code))
		v.words = s.quote(v.words, m)
	}
	result := v.result(a.status)
	if result.Temporary {
		result.RetryAfter = s.holdBack(a.retryAfter)
	}
	if v.fault == badAccount {
		s.accountWarnings.Do(func() { s.log.Warn("the carrier takes no messages from this account", "reason", result.Reason) })
	}
	return result
}

// quote returns a supplier's explanation as a timeline may keep it: short, and without secrets or the message's text.
func (s *supplier) quote(words string, m *Message) string {
	const leastText = 4 // a shorter one is found in any sentence
	if m.DropText {
		return ""
	}
	if len(m.Text) >= leastText {
		words = strings.ReplaceAll(words, m.Text, masked)
	}
	return shorten(strings.Join(strings.Fields(s.evidence.withoutSecrets(words)), " "), 200)
}

func (s *supplier) heldBack() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Until(s.notBefore)
}

// holdBack stops requests for as long as an answer asked, within a bound, and returns that time.
func (s *supplier) holdBack(asked time.Duration) time.Duration {
	wait := min(asked, maxRetryAfter)
	s.mu.Lock()
	defer s.mu.Unlock()
	if until := time.Now().Add(wait); until.After(s.notBefore) {
		s.notBefore = until
	}
	return wait
}
