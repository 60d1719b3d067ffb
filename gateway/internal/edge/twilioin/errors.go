package twilioin

import (
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
)

// codeOf is the table from our refusals to Twilio's codes. It gives zero for a refusal that it does not know.
func codeOf(c refusal.Code) twilio.Code {
	switch c {
	case refusal.OptedOut:
		return twilio.Unsubscribed
	case refusal.DestinationBlocked, refusal.NoPrice:
		return twilio.RegionNotEnabled
	case refusal.RecipientLimit, refusal.Repeated:
		return twilio.PairRateExceeded
	case refusal.Pumping:
		return twilio.PumpingBlocked
	case refusal.CapReached:
		return twilio.MessageLimit
	case refusal.RateExceeded:
		return twilio.TooManyRequests
	case refusal.BacklogFull:
		return twilio.SenderQueueFull
	case refusal.TooManyParts, refusal.TextTooLong:
		return twilio.BodyTooLong
	case refusal.NoRoute:
		return twilio.NoRoute
	case refusal.SenderNotAllowed:
		return twilio.FromNotOwned
	case refusal.UnknownAccount, refusal.NoCredit:
		return twilio.AccountNotActive
	case refusal.KeyReused, refusal.NotReplaceable:
		return twilio.Conflict
	case refusal.Unavailable:
		return twilio.Unavailable
	case refusal.InvalidRecipient, refusal.InvalidRecipients:
		return twilio.InvalidTo
	case refusal.InvalidSender:
		return twilio.InvalidFrom
	case refusal.InvalidSchedule:
		return twilio.SendAtOutOfRange
	case refusal.InvalidValidity:
		return twilio.InvalidValidity
	case refusal.InvalidRequest, refusal.CarrierNotAllowed, refusal.NodeNotAllowed, refusal.UnknownCarrier, refusal.UnknownNode,
		refusal.InvalidPriority, refusal.InvalidHeader, refusal.TwoTexts, refusal.TLVsTooLong, refusal.PredefinedMessage, refusal.DistributionList:
		return twilio.InvalidParameter
	}
	return 0
}

// fromRefusal keeps our own code in the words, since several share one of Twilio's.
func fromRefusal(r *refusal.Refusal) *twilio.Error {
	code := codeOf(r.Code)
	if r.Field == callbackField && r.Code == refusal.InvalidRequest {
		code = twilio.InvalidCallback
	}
	subject := "The message was refused"
	if name := parameterOf(r.Field); name != "" {
		subject = name + " was refused"
	}
	e := twilio.Errorf(code, "%s: %s (%s).", subject, r.Reason, r.Code)
	switch r.Code { // as in the JSON API
	case refusal.CapReached:
		e.Status = http.StatusForbidden
	case refusal.NoCredit:
		e.Status = http.StatusPaymentRequired
	}
	return e
}

// callbackField is a draft's field for the address of its callbacks.
const callbackField = "callback_url"

// parameterOf returns Twilio's name for a field of a draft, or "".
func parameterOf(field string) string {
	switch field {
	case "to", "to[0]":
		return "To"
	case "from":
		return "From"
	case "text":
		return "Body"
	case "send_at":
		return "SendAt"
	case "validity":
		return "ValidityPeriod"
	case callbackField:
		return "StatusCallback"
	}
	return ""
}

// fromProblem says in Twilio's form what the JSON API would answer.
func fromProblem(err error) *twilio.Error {
	status := http.StatusInternalServerError
	if known, ok := errors.AsType[huma.StatusError](err); ok {
		status = known.GetStatus()
	}
	code := twilio.InternalError
	switch {
	case status == http.StatusForbidden:
		return forbidden(err.Error())
	case status == http.StatusNotFound:
		code = twilio.NotFound
	case status == http.StatusConflict:
		code = twilio.NotCancelable
	case status == http.StatusServiceUnavailable:
		code = twilio.Unavailable
	case status < http.StatusInternalServerError:
		code = twilio.InvalidParameter
	}
	return twilio.Errorf(code, "%s", err)
}

func forbidden(why string) *twilio.Error { return twilio.Errorf(twilio.Forbidden, "%s", why) }

func withStatus(status int, e *twilio.Error) *twilio.Error {
	e.Status = status
	return e
}
