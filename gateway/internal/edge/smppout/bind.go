package smppout

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/sleep"
	"github.com/smsgw/smsgw/smpp"
)

// Carriers lock an account out after repeated bad logins.
const badCredentialsDelay = time.Minute

// A bind is one connection that is made again whenever it ends.
type bind struct {
	config.Connection
	*pool.Tracker
	edge    *Edge
	carrier string
	number  int
	mode    smpp.BindMode
	log     *slog.Logger
}

// KeepUp implements [pool.Bind].
func (b *bind) KeepUp(ctx context.Context) {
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
		if lasted >= pool.StableAfter {
			failures = 0
		} else {
			host++
		}
		// Every host is tried before the delay grows.
		delay := pool.RebindDelay(b.RebindDelay.Duration, failures/len(hosts))
		if refused, ok := errors.AsType[*smpp.RefusedError](err); ok && (refused.Status == smpp.StatusInvalidPassword || refused.Status == smpp.StatusInvalidSystemID) {
			delay = max(delay, badCredentialsDelay)
		}
		if b.Note(address, err) {
			b.log.Warn("carrier not bound", "address", address, "reason", err)
		}
		sleep.For(ctx, delay)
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
	kept := b.edge.captures.Carrier(b.carrier, session)
	b.NoteCapture(kept.ID)
	return func(pdus []byte, sent bool) {
		// This is the last moment before the write. What a paused process had queued may since have been sent by another node.
		if sent && !b.edge.leased() {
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
	began := time.Now()
	detach := func() {}
	b.Note(address, nil)
	b.log.Info("carrier bound", "address", address)
	if b.mode != smpp.Receiver {
		detach = b.edge.core.Attach(b.carrier, b.number, session)
	}
	select {
	case <-session.Context().Done():
	case <-ctx.Done():
	}
	detach()
	if !b.edge.leased() {
		session.Close() // another node is about to take this bind
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), pool.DrainFor)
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
	b.edge.core.Deliver(ctx, b.carrier, sm, func(c link.Claim) {
		if c.Taken {
			r.Reply(nil)
		} else {
			r.Refuse(smpp.StatusTemporaryAppError)
		}
	})
}
