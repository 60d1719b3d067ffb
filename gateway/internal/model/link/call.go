package link

import (
	"time"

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
	Unreachable bool             // the fault is the endpoint's as a whole, and not this call's
	Gone        bool             // the endpoint wants no more calls
	RetryAfter  time.Duration    // that the endpoint asked for, if any
	Reason      string           // for the timeline, so without the URL, which may hold a secret
	Replies     []*request.Order // to a handset, in order
}
