package smppout

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/smpp"
)

const (
	maxDelay = 30 * time.Second
	// Carriers lock an account out after repeated bad logins.
	badCredentialsDelay = time.Minute
	// A bind that lasts this long has ended the run of failures before it.
	stableAfter = 2 * time.Second
	// drainFor bounds the wait for answers before an unbind.
	drainFor = 10 * time.Second
)

// BindState is one bind at one moment.
type BindState struct {
	Number    int       `json:"number" doc:"Counts from 1. The two binds of a pair share it."`
	ID        uint64    `json:"id,omitempty" doc:"Its latest connection in /v1/binds."`
	Mode      string    `json:"mode"`
	Address   string    `json:"address"`
	Bound     bool      `json:"bound"`
	Since     time.Time `json:"since,omitzero"`
	LastError string    `json:"last_error,omitempty"`
}

// A bind is one connection that is made again whenever it ends.
type bind struct {
	config.Connection
	pool    *Pool
	carrier string
	number  int
	mode    smpp.BindMode
	log     *slog.Logger

	mu      sync.Mutex
	now     BindState
	capture uint64
}

func (b *bind) state() BindState {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := b.now
	now.Number, now.ID, now.Mode = b.number+1, b.capture, b.mode.String()
	return now
}

// note records a change, and reports whether it is news.
func (b *bind) note(address string, err error) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	was := b.now
	if b.now.Address, b.now.Bound = address, err == nil; err != nil {
		b.now.LastError = err.Error()
	}
	if b.now.Bound != was.Bound || was.Since.IsZero() {
		b.now.Since = time.Now()
	}
	return b.now != was
}

func (b *bind) keepUp(ctx context.Context) {
	hosts := b.Hosts()
	if b.mode == smpp.Receiver && b.ReceiverAddress != "" {
		hosts = []string{b.ReceiverAddress}
	}
	for host, failures := b.number, 0; ctx.Err() == nil; failures++ {
		address := hosts[host%len(hosts)]
		lasted, err := b.hold(ctx, address)
		if ctx.Err() != nil {
			return
		}
		if lasted >= stableAfter {
			failures = 0
		} else {
			host++
		}
		// Every host is tried before the delay grows.
		delay := max(b.RebindDelay.Duration, min(b.RebindDelay.Duration<<min(failures/len(hosts), 16), maxDelay))
		if refused, ok := errors.AsType[*smpp.RefusedError](err); ok && (refused.Status == smpp.StatusInvalidPassword || refused.Status == smpp.StatusInvalidSystemID) {
			delay = max(delay, badCredentialsDelay)
		}
		if b.note(address, err) {
			b.log.Warn("carrier not bound", "address", address, "reason", err)
		}
		sleep.For(ctx, delay+rand.N(delay/4+1))
	}
}

// Client returns a client with a carrier's settings.
func Client(c *config.Connection, mode smpp.BindMode) *smpp.Client {
	client := &smpp.Client{
		Bind: smpp.Bind{
			Mode: mode, SystemID: c.SystemID, Password: string(c.Password), SystemType: c.SystemType,
			AddressRange: smpp.Address{TON: byte(c.BindTON), NPI: byte(c.BindNPI), Addr: c.AddressRange},
		},
		Options: smpp.Options{Window: c.Window, ResponseTimeout: c.ResponseTimeout.Duration, EnquireInterval: c.EnquireLink.Duration},
	}
	if c.Version == "3.3" {
		client.Bind.InterfaceVersion = smpp.Version33
	}
	if c.TLS != nil {
		client.TLS = c.TLS.Config
	}
	return client
}

func (b *bind) trace(session *smpp.Session) smpp.Tap {
	kept := b.pool.captures.Carrier(b.carrier, session)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.capture = kept.ID
	return func(pdus []byte, sent bool) {
		// This is the last moment before the write. What a paused process had queued may since have been sent by another node.
		if sent && !b.pool.leased() {
			_ = session.Conn().Close() // the write then fails, and ends the session
			return
		}
		kept.Tap(pdus, sent)
	}
}

// hold binds once, and returns how long that lasted and why it ended.
func (b *bind) hold(ctx context.Context, address string) (time.Duration, error) {
	client := Client(&b.Connection, b.mode)
	client.Handler = func(r *smpp.Request) { b.handle(ctx, r) }
	client.Trace = b.trace
	session, err := client.Dial(ctx, address)
	if err != nil {
		return 0, err
	}
	began, detach := time.Now(), func() {}
	b.note(address, nil)
	b.log.Info("carrier bound", "address", address)
	if b.mode != smpp.Receiver {
		detach = b.pool.core.Attach(b.carrier, b.number, session)
	}
	select {
	case <-session.Context().Done():
	case <-ctx.Done():
	}
	if detach(); !b.pool.leased() {
		session.Close() // another node is about to take this bind
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainFor)
	defer cancel()
	if err := session.Unbind(drain); err != nil {
		b.log.Warn("the carrier did not answer everything before the unbind")
	}
	return time.Since(began), context.Cause(session.Context())
}

// handle acknowledges a receipt or a message only once it is stored. alert_notification needs nothing.
//
// Once ctx has ended the bind takes nothing new, so every acknowledgement leaves ahead of the unbind.
// A carrier ignores those that follow it, and would deliver again what has been stored.
func (b *bind) handle(ctx context.Context, r *smpp.Request) {
	var sm *smpp.DeliverSM
	switch body := r.Body.(type) {
	case *smpp.DeliverSM:
		sm = body
	case *smpp.DataSM:
		sm = (*smpp.DeliverSM)(body.AsSubmit())
	default:
		return
	}
	if ctx.Err() != nil {
		r.Refuse(smpp.StatusTemporaryAppError)
		return
	}
	b.pool.core.Deliver(ctx, b.carrier, sm, func(c link.Claim) {
		if c.Taken {
			r.Reply(nil)
		} else {
			r.Refuse(smpp.StatusTemporaryAppError)
		}
	})
}
