package httpout

import (
	"net/http"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

// A kind is one supplier's API. It does no I/O, and keeps nothing between calls.
type kind interface {
	abilities() Abilities
	// submit returns the request that sends a message.
	submit(*Message) request
	// judge reads the answer to that request, whatever its HTTP status.
	judge(*Message, *answer) verdict
	// read returns what a callback says, once it has proved to be the supplier's.
	read(field) notices
}

// A signer is a kind whose callbacks can have a signature.
type signer interface {
	// verify reports whether a callback has the signature that it needs.
	verify(r *http.Request, body string, fields field) bool
}

// A poller is a kind that can be asked for a status.
type poller interface {
	// poll returns the requests that may tell a status, to be tried in turn.
	poll(id string, age time.Duration) []request
	readPoll(id string, answer field) []status
}

// A replier is a kind that wants more than an empty 200 for a callback.
type replier interface {
	reply() (contentType, body string)
}

// An asker is a kind that must be told in the address what to send with a handset's message, or how.
type asker interface {
	inboundSuffix() string
}

// newKind returns the API of a carrier whose settings have passed their checks.
func newKind(c *config.Connection) kind {
	switch c.Kind {
	case "twilio":
		return twilioKind{c}
	case "vonage":
		return vonageKind{c}
	case "infobip":
		return infobipKind{c}
	case "kannel":
		return kannelKind{c}
	default:
		return newDescribedKind(c)
	}
}
