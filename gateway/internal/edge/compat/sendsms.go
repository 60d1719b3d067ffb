package compat

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"mime"
	"net/http"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/auth"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
)

const temporalFailure = "Temporal failure, try again later."

func (e *Edge) sendsms(r *http.Request, body []byte) answer {
	posted := len(body) > 0 || (r.Method == http.MethodPost && r.Header.Get("X-Kannel-Username") != "")
	f := make(fields)
	kind := ""
	if posted {
		f, kind = bodyFields(r.Header, body)
	} else {
		f.readQuery(r.URL.RawQuery)
	}
	if f == nil {
		return answer{http.StatusBadRequest, "Invalid content-type"}
	}
	reader, err := e.login(r, cmp.Or(f["username"], f["user"]), cmp.Or(f["password"], f["pass"]), apikey.Send)
	switch {
	case errors.Is(err, auth.ErrTooMany), errors.Is(err, auth.ErrUnavailable):
		return answer{http.StatusServiceUnavailable, temporalFailure}
	case err != nil:
		return answer{http.StatusForbidden, "Authorization failed for sendsms"}
	case !f.has("to") && posted:
		return answer{http.StatusBadRequest, "Missing receiver(s) number(s), rejected"}
	case !f.has("to"):
		return answer{http.StatusBadRequest, "Missing receiver number, rejected"}
	case f["to"] == "":
		return answer{http.StatusBadRequest, "Empty receiver number not allowed, rejected"}
	case isMarkup(kind):
		return answer{http.StatusUnsupportedMediaType, "Unsupported content-type, rejected"}
	}
	account := reader.Account
	f["from"] = cmp.Or(account.Sendsms.ForcedSender, f["from"], account.Sender)
	o, rejected := f.order(reader, account.Name)
	if rejected != "" {
		return answer{http.StatusBadRequest, string(rejected)}
	}
	o.Message.Node = reader.Pin
	o.Ask, _ = reader.Policy("", o.Message.SendAt) // the account's own policy exists
	ticket, err := e.Engine.Intake.Send(r.Context(), &o.Order, nil)
	if err != nil {
		return kannelFailure(err)
	}
	if len(o.denied) > 0 {
		e.Log.Warn("sendsms left out recipients that are not numbers", "account", account.Name, "count", len(o.denied))
	}
	switch {
	case ticket.Refused == len(ticket.IDs):
		return answer{http.StatusBadRequest, string(allDenied)}
	case account.Sendsms.ImmediateReply:
		return answer{http.StatusAccepted, o.summary()}
	case e.held(&o.Order, reader.Now):
		return answer{http.StatusAccepted, "3: Queued for later delivery"}
	default:
		return answer{http.StatusAccepted, "0: Accepted for delivery"}
	}
}

// bodyFields reads a message that is the body of a request or of a service's
// answer, and returns its media type. The fields are nil if it cannot be read.
func bodyFields(header http.Header, body []byte) (fields, string) {
	kind, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if kind == "text/xml" {
		f, _ := xmlFields(body)
		return f, kind
	} else if kind != "text/plain" && kind != "application/octet-stream" && !isMarkup(kind) {
		return nil, kind
	}
	f := headerFields(header)
	f["text"], f["charset"] = string(body), parameters["charset"]
	if f.number("coding") == unset {
		f["coding"] = "0"
		if kind == "application/octet-stream" {
			f["coding"] = "1"
		}
	}
	return f, kind
}

func isMarkup(kind string) bool { return kind == "text/html" || kind == "text/vnd.wap.wml" }

func (o *order) summary() string {
	s := "Sent."
	if len(o.denied) > 0 {
		s += " Denied receivers are: " + html.EscapeString(strings.Join(o.denied, " "))
	}
	if o.Message.Units > 1 {
		s += fmt.Sprint(" Message splits: ", o.Message.Units)
	}
	return s
}

func kannelFailure(err error) answer {
	refused, ok := errors.AsType[*refusal.Refusal](err)
	switch {
	case !ok:
		return answer{http.StatusInternalServerError, "Sending failed."}
	case refused.Code == refusal.RateExceeded, refused.Code == refusal.BacklogFull, refused.Code == refusal.Unavailable, refused.Code == refusal.CapReached:
		return answer{http.StatusServiceUnavailable, temporalFailure}
	case refused.Code == refusal.NodeNotAllowed, refused.Code == refusal.UnknownNode:
		return answer{http.StatusForbidden, "Node not allowed, rejected: " + html.EscapeString(refused.Reason)}
	case refused.Code == refusal.NoCredit:
		return answer{http.StatusPaymentRequired, "Not enough credit, rejected"}
	case refused.Code == refusal.TooManyParts:
		return answer{http.StatusBadRequest, "Message too long, rejected: " + html.EscapeString(refused.Reason)}
	case refused.Code == refusal.SenderNotAllowed:
		return answer{http.StatusForbidden, "Sender not allowed for this account, rejected"}
	default:
		return answer{http.StatusForbidden, "Not routable. Do not try again."}
	}
}
