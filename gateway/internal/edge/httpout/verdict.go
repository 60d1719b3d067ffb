package httpout

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"github.com/smsgw/smsgw/gateway/internal/model/link"
)

// A fault is why a supplier did not take a message.
type fault byte

const (
	noFault     fault = iota
	badMessage        // the message or its recipient; trying again would not help
	notServed         // our account may not send this one, such as to that country or from that sender
	badAccount        // our credentials, funds or url; nothing goes until somebody mends them
	throttled         // we send too fast
	unavailable       // the supplier has trouble, and did not take it
	unclear           // it may have taken it
)

// A verdict is what an answer says of a message.
type verdict struct {
	ids   []string // of what was taken: one for the whole, or one for each part
	fault fault
	code  string // the supplier's own for the fault, if it gave one
	words string // its explanation, which may quote anything that it was sent
}

func taken(id string) verdict { return verdict{ids: []string{id}} }

// faultOf says what an HTTP status means by itself. It is for an answer that does not say that the message was taken.
func faultOf(status int) fault {
	switch status {
	case http.StatusTooManyRequests:
		return throttled
	case http.StatusServiceUnavailable, http.StatusRequestTimeout:
		return unavailable
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusProxyAuthRequired,
		http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusGone, http.StatusNotImplemented,
		http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return badAccount
	}
	if status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		return badMessage
	}
	return unclear
}

// result says in the core's terms what a verdict on an answer with that status amounts to.
func (v verdict) result(status int) link.Result {
	if v.fault == noFault {
		return link.Result{Outcome: link.Accepted, CarrierID: v.ids[0], PartIDs: v.ids}
	}
	r := link.Result{Outcome: link.Refused, Error: cmp.Or(v.code, strconv.Itoa(status)), Reason: v.reason(status)}
	switch {
	case v.ids != nil:
		r.About = link.AboutMessage
		r.PartIDs = v.ids
		r.Reason += "; it took some parts, which sending the text again would repeat"
	case v.fault == badMessage, v.fault == notServed:
		r.About = link.AboutMessage
		r.TryAnother = v.fault == notServed
	case v.fault == unclear:
		return link.Result{Outcome: link.InDoubt, Reason: r.Reason}
	default:
		r.About = v.fault.cause()
		r.Temporary = true
	}
	return r
}

func (f fault) cause() link.Cause {
	switch f {
	case badAccount:
		return link.AboutAccount
	case throttled:
		return link.AboutRate
	default:
		return link.AboutLink
	}
}

func (v verdict) reason(status int) string {
	reason := fmt.Sprint("the carrier answered HTTP ", status)
	if v.code != "" {
		reason += " with error " + v.code
	}
	switch {
	case v.words != "":
		return reason + ": " + v.words
	case status < http.StatusMultipleChoices && v.code == "":
		return reason + ", but not in the form that was expected"
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return reason + ", a redirect, which is not followed; correct its url"
	case v.fault == badAccount:
		return reason + "; check its url, user, password and funds"
	default:
		return reason
	}
}
