package gateway

import (
	"context"
	"net"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/tool/httpsim"
)

// SimulatedSupplier plays a supplier that takes SMS over HTTP, as package smpp/sim plays an SMSC, and with the same
// numbers that misbehave. docs/simulator.md describes each kind.
type SimulatedSupplier struct {
	// Kind is twilio, vonage, infobip, kannel or http.
	Kind string
	// User and Password, if set, are required of every request.
	User, Password string
	// Latency is how long an answer takes, and Delay how long a delivery takes.
	Latency, Delay time.Duration
	// InboundURL is where handsets' messages go.
	InboundURL string
	// NoCallbacks has it make none, as if the gateway were behind a firewall.
	NoCallbacks bool
	// SignatureSecret has Vonage sign its callbacks, by SignatureMethod.
	SignatureSecret, SignatureMethod string
}

// Serve serves l until ctx ends. It calls ready first, unless that is nil or the fields are not valid.
func (s SimulatedSupplier) Serve(ctx context.Context, l net.Listener, ready func()) error {
	supplier, err := httpsim.New(httpsim.Options{
		Kind: httpsim.Kind(s.Kind), User: s.User, Password: s.Password, Latency: s.Latency, Delay: s.Delay,
		InboundURL: s.InboundURL, NoCallbacks: s.NoCallbacks, SignatureSecret: s.SignatureSecret, SignatureMethod: s.SignatureMethod,
	})
	if err != nil {
		return err
	}
	if ready != nil {
		ready()
	}
	return supplier.Serve(ctx, l)
}
