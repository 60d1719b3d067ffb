package main

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/smpp/sim"
)

type simCmd struct {
	Kind       string        `default:"smpp" enum:"smpp,twilio,vonage,infobip,kannel,http" help:"What it plays: ${enum} (default: ${default})."`
	Listen     string        `help:"Its address (default: 127.0.0.1:2776 for SMPP, and 127.0.0.1:9000 for HTTP)."`
	Password   string        `help:"The password, token or key that the gateway must give. The default is any."`
	Delay      time.Duration `default:"500ms" help:"How long a delivery takes (default: ${default})."`
	OneReceipt bool          `help:"Over SMPP: send one receipt for all parts of a long message."`

	HTTP simHTTPFlags `embed:""`
}

type simHTTPFlags struct {
	User            string        `help:"Over HTTP: the account sid, API key or user name that the gateway must give. The default is any."`
	Latency         time.Duration `help:"Over HTTP: how long each answer takes."`
	InboundURL      string        `name:"inbound-url" help:"Over HTTP: where handsets' replies go."`
	NoCallbacks     bool          `help:"Over HTTP: make no callbacks, as if the gateway were behind a firewall."`
	SignatureSecret string        `help:"As Vonage: sign callbacks with this secret."`
	SignatureMethod string        `help:"As Vonage: md5hash (the default), md5, sha1, sha256 or sha512."`
}

// simAccountSID is for a simulated Twilio, which takes any sid of the right form.
const simAccountSID = "AC00000000000000000000000000000001"

func (cmd *simCmd) Run(ctx context.Context, c *console) error {
	overSMPP, address := cmd.Kind == "smpp", "127.0.0.1:9000"
	switch {
	case overSMPP && cmd.HTTP != (simHTTPFlags{}):
		return errors.New("a flag is for a supplier over HTTP; choose one with --kind")
	case !overSMPP && cmd.OneReceipt:
		return errors.New("--one-receipt is for SMPP; leave it out")
	case cmd.Kind != "vonage" && cmd.HTTP.SignatureSecret+cmd.HTTP.SignatureMethod != "":
		return errors.New("--signature-secret and --signature-method are for --kind vonage; Twilio signs with the password")
	case overSMPP:
		address = "127.0.0.1:2776"
	}
	l, err := net.Listen("tcp", cmp.Or(cmd.Listen, address))
	if err != nil {
		return err
	}
	if !overSMPP {
		return cmd.serveHTTP(ctx, c, l)
	}
	c.printf("A simulated carrier listens on %v.\n", l.Addr())
	c.simNumbers()
	return (&sim.Carrier{Password: cmd.Password, Delay: cmd.Delay, OneReceipt: cmd.OneReceipt}).Serve(ctx, l)
}

func (cmd *simCmd) serveHTTP(ctx context.Context, c *console, l net.Listener) error {
	flags := cmd.HTTP
	supplier := gateway.SimulatedSupplier{
		Kind: cmd.Kind, User: flags.User, Password: cmd.Password, Latency: flags.Latency, Delay: cmd.Delay, InboundURL: flags.InboundURL,
		NoCallbacks: flags.NoCallbacks, SignatureSecret: flags.SignatureSecret, SignatureMethod: flags.SignatureMethod,
	}
	return supplier.Serve(ctx, l, func() {
		c.printf("A simulated carrier listens on %v.\n", l.Addr())
		c.simNumbers(sim.Reads)
		cmd.printTable(c, l.Addr())
	})
}

// printTable prints the [[carrier]] table that leads to the simulator, without the password that it was given.
func (cmd *simCmd) printTable(c *console, address net.Addr) {
	c.printf("\nTo send through it, set public_url in [http] and add:\n\n")
	c.printf("[[carrier]]\nname = \"sim-%s\"\nkind = %[1]q\nurl = \"http://%v\"\n", cmd.Kind, address)
	switch cmd.Kind {
	case "twilio":
		c.printf("user = %q\n", cmp.Or(cmd.HTTP.User, simAccountSID))
	case "vonage", "kannel":
		c.printf("user = %q\n", cmp.Or(cmd.HTTP.User, "smsgw"))
	}
	if cmd.Password == "" {
		c.printf("password = \"any\"\n")
	} else {
		c.printf("password = \"\" # the one given with --password\n")
	}
	if cmd.HTTP.SignatureSecret != "" {
		c.printf("signature_secret = \"\" # the one given with --signature-secret\n")
	}
	if method := cmd.HTTP.SignatureMethod; method != "" {
		c.printf("signature_method = %q\n", method)
	}
	if cmd.Kind == "http" {
		c.printf("%s", simDescription)
	}
}

// simDescription describes the API of the generic supplier.
const simDescription = `request.path = "/send"
request.headers = { Authorization = "Bearer {{password}}" }
request.body = '{"to": "{{to}}", "from": "{{from}}", "text": "{{text}}", "callback": "{{callback}}"}'
answer = { id = "result.id", status = "result.status", accepted = '^accepted$' }
callback = { id = "id", status = "status", to = "to" }
inbound = { id = "id", from = "from", to = "to", text = "text" }
poll = { path = "/status?id={{id}}", status = "result.status" }
`

// simNumbers lists the numbers that misbehave, but for those that are left out.
func (c *console) simNumbers(leftOut ...string) {
	c.printf("It delivers to every number, except that a message to\n")
	for number, behaviour := range sim.Numbers {
		if !slices.Contains(leftOut, number) {
			c.printf("  %s %s\n", number, behaviour)
		}
	}
}
