package link

import (
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
)

// Call is one notice to be told over HTTP.
type Call struct {
	Account *settings.Account
	Message timeline.ID
	Log     []byte // the message's events
	Notice  int
}

// CallResult is how a call ended.
type CallResult struct {
	Taken       bool
	Unreachable bool   // the fault is the endpoint's as a whole, and not this call's
	Reason      string // for the timeline, so without the URL, which may hold a secret
	Reply       *request.Order
}
