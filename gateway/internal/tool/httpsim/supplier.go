// Package httpsim simulates suppliers that take SMS over HTTP: Twilio, Vonage, Infobip, Kannel's sendsms, and a
// generic one of our own. Each is written from its maker's specification, and refuses what that does not allow.
//
// A supplier delivers every message, except those to the numbers of [sim.Numbers]. It repeats a callback until it is
// acknowledged, which is more than the real ones promise. It keeps everything in memory, within bounds.
package httpsim

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/smpp/sim"
)

// Kind names a supplier, as a carrier's configuration does.
type Kind string

// The kinds.
const (
	Twilio  Kind = "twilio"
	Vonage  Kind = "vonage"
	Infobip Kind = "infobip"
	Kannel  Kind = "kannel"
	Generic Kind = "http"
)

// Kinds lists them.
var Kinds = []Kind{Twilio, Vonage, Infobip, Kannel, Generic}

// maxRequest bounds the body of a request.
const maxRequest = 1 << 20

// Options say which supplier is played, and how.
type Options struct {
	Kind Kind
	// User and Password, if set, are required of every request. Infobip and the generic supplier have only a password.
	User, Password string
	// Latency is how long an answer takes, and Delay how long a delivery takes.
	Latency, Delay time.Duration
	// NoCallbacks plays a firewall: statuses can only be asked for.
	NoCallbacks bool
	// InboundURL is where handsets' messages go. Kannel fills its escape codes.
	InboundURL string

	// SignatureSecret has Vonage sign its callbacks, by SignatureMethod: md5hash (the default), md5, sha1, sha256 or sha512.
	SignatureSecret, SignatureMethod string
	// CallbackFormat is how Vonage calls back: get (the default), form or json.
	CallbackFormat string
	// Idempotent has Infobip reject a message whose id it has seen.
	Idempotent bool

	// Decide, if set, takes the place of [Supplier.ByNumber]. It is called for each valid message, from many goroutines.
	Decide func(*Message) Fate
}

// A dialect is one maker's API.
type dialect interface {
	// route adds its paths.
	route(*http.ServeMux)
	// status returns the callback that reports the state of a part, if the request asked for one.
	status(m *Message, part int, state State) (callback, bool)
	// inbound returns the callbacks that bring a handset's message to an address, which may be empty.
	inbound(address string, m *Message) []callback
}

// Supplier is a simulated supplier.
type Supplier struct {
	options    Options
	dialect    dialect
	mux        http.ServeMux
	outbox     *outbox
	history    history
	inboundURL atomic.Pointer[string]

	serial, throttles               atomic.Uint64
	requests, invalid, taken, polls atomic.Int64
}

// New returns a supplier, which must be closed.
func New(o Options) (*Supplier, error) {
	s := &Supplier{options: o}
	var err error
	switch o.Kind {
	case Twilio:
		s.dialect, err = newTwilio(s)
	case Vonage:
		s.dialect, err = newVonage(s)
	case Infobip:
		s.dialect = &infobip{Supplier: s}
	case Kannel:
		s.dialect = kannel{s}
	case Generic:
		s.dialect = generic{s}
	default:
		err = fmt.Errorf("there is no supplier of the kind %q; use one of %v", o.Kind, Kinds)
	}
	if err != nil {
		return nil, err
	}
	s.serial.Store(uint64(time.Now().UnixMicro())) // so that a restart gives no id twice
	s.SetInboundURL(o.InboundURL)
	s.dialect.route(&s.mux)
	s.outbox = newOutbox()
	return s, nil
}

// Close gives up the callbacks that wait.
func (s *Supplier) Close() { s.outbox.close() }

// Serve serves l until ctx ends, and closes the supplier.
func (s *Supplier) Serve(ctx context.Context, l net.Listener) error {
	defer s.Close()
	server := &http.Server{Handler: s, ReadTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve reports what matters
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Supplier) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
	if s.options.Latency > 0 {
		sleep.For(r.Context(), s.options.Latency)
	}
	s.mux.ServeHTTP(w, r)
}

// SetInboundURL changes where handsets' messages go.
func (s *Supplier) SetInboundURL(address string) { s.inboundURL.Store(&address) }

// Counts is what a supplier has seen.
type Counts struct {
	Requests     int // of any kind
	Invalid      int // requests with wrong credentials, or that the specification does not allow
	Taken        int // messages
	Polls        int // requests for a status
	Acknowledged int // callbacks
	Waiting      int // callbacks that are not due, or not acknowledged yet
}

// Counts returns how things stand now.
func (s *Supplier) Counts() Counts {
	return Counts{
		Requests: int(s.requests.Load()), Invalid: int(s.invalid.Load()), Taken: int(s.taken.Load()), Polls: int(s.polls.Load()),
		Acknowledged: int(s.outbox.acknowledged.Load()), Waiting: int(s.outbox.waiting.Load()),
	}
}

// ByNumber gives a message the fate that the simulated SMSC would.
func (s *Supplier) ByNumber(m *Message) Fate {
	switch m.To {
	case sim.Undeliverable:
		return Fate{State: Undeliverable}
	case sim.Expires:
		return Fate{State: Expired}
	case sim.Refused:
		return Fate{Refusal: BadNumber}
	case sim.Throttled:
		if s.throttles.Add(1)%2 == 1 {
			return Fate{Refusal: Throttled}
		}
	case sim.Replies:
		return Fate{Reply: "YES"}
	case sim.Silent:
		return Fate{State: Pending}
	case sim.Hasty:
		return Fate{Early: true}
	}
	return Fate{} // also for sim.Reads: no supplier reports that an SMS was read
}

// admits reports whether a request's credentials are right. Where none is required, any will do, but one must be given.
func (s *Supplier) admits(user, password string) bool {
	return user != "" && user == cmp.Or(s.options.User, user) && s.admitsKey(password)
}

func (s *Supplier) admitsKey(key string) bool {
	return key != "" && subtle.ConstantTimeCompare([]byte(key), []byte(cmp.Or(s.options.Password, key))) == 1
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}

// toJSON encodes one of our own types, which cannot fail.
func toJSON(v any) string {
	encoded, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}
