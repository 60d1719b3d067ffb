package httpsim

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gammazero/deque"

	"github.com/smsgw/smsgw/smpp/text"
)

// Message is a message as a supplier has understood it.
type Message struct {
	IDs       []string // one, or with Vonage one for each part
	From, To  string   // a number is digits, with no plus
	Text      string   // as the handset will show it
	Data, UDH []byte   // of a binary message
	Unicode   bool
	Flash     bool
	Parts     int
	Validity  time.Duration
	// Reference is the client's own: Vonage's client-ref, or Infobip's callbackData.
	Reference   string
	CallbackURL string

	user, password string // of its request
	wantsOpen      bool   // whether an open status is reported too
	dlrMask        int    // Kannel's
	bulkID         string // Infobip's
	version        int    // of Infobip's API
	takenAt        time.Time
	outcome        atomic.Pointer[outcome]
	fetched        atomic.Bool // Infobip gives each report once
}

// An outcome is the state that a message has from some time on.
type outcome struct {
	state State
	at    time.Time
}

// state returns where the message stands now, and since when.
func (m *Message) state() outcome {
	if o := m.outcome.Load(); o != nil && !o.at.After(time.Now()) {
		return *o
	}
	return outcome{Pending, m.takenAt}
}

// setText chooses the alphabet, and counts the parts.
func (m *Message) setText(s string) { m.setContent(text.New(s)) }

func (m *Message) setContent(c text.Content) {
	m.Text = c.String()
	m.Unicode = c.Alphabet == text.UCS2
	parts, err := c.Split(text.UDH8)
	m.Parts = len(parts)
	if err != nil {
		m.Parts = text.MaxParts + 1
	}
}

// asGSM returns a text as it arrives when it is sent in the GSM alphabet.
func asGSM(s string) text.Content {
	if c := text.New(s); c.Alphabet == text.GSM {
		return c
	}
	return text.New(strings.Map(func(r rune) rune {
		if _, ok := text.Encode(text.GSM, string(r)); !ok {
			return '?'
		}
		return r
	}, s))
}

// State is what becomes of a message that a supplier has taken.
type State byte

// The states.
const (
	Delivered State = iota
	Undeliverable
	Expired
	Rejected
	Pending // not final
)

func (s State) String() string {
	return [...]string{"delivered", "undeliverable", "expired", "rejected", "pending"}[s]
}

// Refusal is why a supplier does not take a message. Each supplier says it in its own way.
type Refusal byte

// The refusals. Zero is none.
const (
	BadNumber Refusal = iota + 1
	OptedOut
	BadSender
	Throttled
	NoFunds
	Unavailable   // 503
	InternalError // 500
)

// Fate is what a supplier does with a message. The zero value delivers it.
type Fate struct {
	Refusal Refusal
	// TakeParts has Vonage take so many parts before it refuses the rest.
	TakeParts int
	State     State
	// Early has the callback tried before the answer is written.
	Early bool
	// HangUp has the message taken, and the connection closed without an answer.
	HangUp bool
	// Reply is what the handset answers, if anything.
	Reply string
}

// submit decides on a valid message that has its ids, and acts on that. The caller writes the answer.
func (s *Supplier) submit(w http.ResponseWriter, m *Message) Fate {
	m.takenAt = time.Now()
	fate := s.decide(m)
	taken := len(m.IDs)
	if fate.Refusal != 0 {
		taken = min(fate.TakeParts, taken-1)
	}
	if fate.Refusal == Throttled {
		w.Header().Set("Retry-After", "1")
	}
	if taken > 0 {
		s.take(m, taken, fate)
	}
	if fate.HangUp {
		panic(http.ErrAbortHandler)
	}
	return fate
}

func (s *Supplier) decide(m *Message) Fate {
	switch {
	case s.outbox.waiting.Load() >= maxWaiting:
		return Fate{Refusal: Throttled}
	case s.options.Decide != nil:
		return s.options.Decide(m)
	}
	return s.ByNumber(m)
}

// take takes the first parts of a message.
func (s *Supplier) take(m *Message, parts int, fate Fate) {
	s.taken.Add(1)
	delay := s.options.Delay
	if fate.Early {
		delay = 0
	}
	m.outcome.Store(&outcome{fate.State, m.takenAt.Add(delay)})
	s.history.add(m)
	for part := range parts {
		if c, ok := s.statusCallback(m, part, Pending); ok && m.wantsOpen {
			s.outbox.add(c, delay/2)
		}
		c, ok := s.statusCallback(m, part, fate.State)
		switch {
		case !ok || fate.State == Pending:
		case fate.Early:
			s.outbox.sendNow(c)
		default:
			s.outbox.add(c, delay)
		}
	}
	if fate.Reply != "" {
		time.AfterFunc(delay, func() { s.Inbound(m.To, m.From, fate.Reply) })
	}
}

func (s *Supplier) statusCallback(m *Message, part int, state State) (callback, bool) {
	if m.CallbackURL == "" || s.options.NoCallbacks {
		return callback{}, false
	}
	return s.dialect.status(m, part, state)
}

// Report sends a status callback for one of a message's ids, whatever was reported before.
// A final state is also what a poll finds from then on.
func (s *Supplier) Report(m *Message, part int, state State) {
	if state != Pending {
		m.outcome.Store(&outcome{state, time.Now()})
	}
	if c, ok := s.statusCallback(m, part, state); ok {
		s.outbox.add(c, 0)
	}
}

// Inbound sends a handset's message. Its numbers are digits, with no plus.
func (s *Supplier) Inbound(from, to, words string) {
	m := &Message{From: from, To: to, user: s.options.User, password: s.options.Password, takenAt: time.Now()}
	if last := s.history.last(); last != nil { // where any credentials do, the account is the one in use
		m.user, m.password = last.user, last.password
	}
	m.setText(words)
	address := *s.inboundURL.Load()
	if s.options.NoCallbacks {
		address = ""
	}
	for _, c := range s.dialect.inbound(address, m) {
		if address != "" {
			s.outbox.add(c, 0)
		}
	}
}

// newID returns 16 hexadecimal digits.
func (s *Supplier) newID() string { return fmt.Sprintf("%016x", s.serial.Add(1)) }

// newUUID returns an id in the form of a UUID.
func (s *Supplier) newUUID() string {
	id := s.newID()
	return "5d0c9e1a-7b3f-4c62-" + id[:4] + "-" + id[4:]
}

func isNumber(s string, least int) bool {
	return len(s) >= least && len(s) <= 15 && strings.Trim(s, "0123456789") == ""
}

// isSender reports whether s is a number, or a name that fits an SMS.
func isSender(s string) bool { return isNumber(s, 1) || (s != "" && len(s) <= 11) }

func isURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// maxHistory is how many messages a supplier can be asked about.
const maxHistory = 200_000

// A history holds the latest messages.
type history struct {
	mu    sync.Mutex
	order deque.Deque[*Message]
	byID  map[string]*Message
}

func (h *history) add(m *Message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byID == nil {
		h.byID = make(map[string]*Message)
	}
	if h.order.Len() == maxHistory {
		delete(h.byID, h.order.PopFront().IDs[0])
	}
	h.order.PushBack(m)
	h.byID[m.IDs[0]] = m
}

// find returns a message by its first id, or nil.
func (h *history) find(id string) *Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.byID[id]
}

func (h *history) last() *Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.order.Len() == 0 {
		return nil
	}
	return h.order.Back()
}

// filter returns the oldest messages that pass a test, up to a limit.
func (h *history) filter(limit int, passes func(*Message) bool) (found []*Message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := 0; i < h.order.Len() && len(found) < limit; i++ {
		if m := h.order.At(i); passes(m) {
			found = append(found, m)
		}
	}
	return found
}
