package twilio

import (
	"fmt"
	"net/http"
	"strconv"
)

// Code is one of Twilio's error codes. Those from 30001 on usually come later, with a message's status.
type Code int

// The codes that concern SMS.
const (
	AccountInactive    Code = 10001
	PairRateExceeded   Code = 14107
	InvalidParameter   Code = 20001
	Unauthenticated    Code = 20003
	MethodNotAllowed   Code = 20004
	AccountNotActive   Code = 20005
	Forbidden          Code = 20403
	NotFound           Code = 20404
	Conflict           Code = 20409
	TooManyRequests    Code = 20429
	InternalError      Code = 20500
	Unavailable        Code = 20503
	InvalidTo          Code = 21211
	InvalidFrom        Code = 21212
	SameNumbers        Code = 21266
	RegionNotEnabled   Code = 21408
	BodyRequired       Code = 21602
	FromRequired       Code = 21603
	ToRequired         Code = 21604
	FromNotOwned       Code = 21606
	TrialUnverified    Code = 21608
	InvalidCallback    Code = 21609
	Unsubscribed       Code = 21610
	SenderQueueFull    Code = 21611
	NoRoute            Code = 21612
	NotMobile          Code = 21614
	BodyTooLong        Code = 21617
	InvalidMedia       Code = 21620
	InvalidValidity    Code = 21624
	FromNotTwilios     Code = 21659
	FromOfOtherAccount Code = 21660
	ServiceHasNoSender Code = 21703
	InvalidService     Code = 21705
	QueueOverflow      Code = 30001
	AccountSuspended   Code = 30002
	Unreachable        Code = 30003
	Blocked            Code = 30004
	UnknownHandset     Code = 30005
	Landline           Code = 30006
	Filtered           Code = 30007
	UnknownError       Code = 30008
	CarrierCongested   Code = 30017
	CampaignRate       Code = 30022
	DailyCap           Code = 30023
	TollFreeUnverified Code = 30032
	SenderUnregistered Code = 30034
	ValidityExpired    Code = 30036
	NotCancelable      Code = 30409
	PumpingBlocked     Code = 30450
	PumpingBlockedLong Code = 30453
	MessageLimit       Code = 30454
	SendAtRequired     Code = 35111
	SendAtOutOfRange   Code = 35114
)

// Fault is what an error is about, which decides what a client does next.
type Fault byte

// The faults.
const (
	FaultMessage   Fault = iota // this message, at this supplier
	FaultRecipient              // the handset must not get it, through any carrier
	FaultSender                 // the account may not use this sender, or send to this place
	FaultAccount                // credentials, funds, limits or our callback address: no message will go
	FaultRate                   // too fast: nothing was done, so it is safe to repeat
	FaultServer                 // Twilio's own; after a 500 the message is in doubt
)

// Fault returns what the code is about.
func (c Code) Fault() Fault {
	switch c {
	case Unsubscribed, Blocked, PumpingBlocked, PumpingBlockedLong:
		return FaultRecipient
	case InvalidFrom, FromNotOwned, FromNotTwilios, FromOfOtherAccount, TollFreeUnverified, SenderUnregistered,
		FromRequired, ServiceHasNoSender, InvalidService, RegionNotEnabled, TrialUnverified, NoRoute:
		return FaultSender
	case AccountInactive, Unauthenticated, AccountNotActive, AccountSuspended, DailyCap, MessageLimit, InvalidCallback:
		return FaultAccount
	case TooManyRequests, SenderQueueFull, QueueOverflow, CampaignRate, CarrierCongested:
		return FaultRate
	case InternalError, Unavailable:
		return FaultServer
	}
	return FaultMessage
}

// IsAboutHandset reports whether the code says why a handset did not get a message, and nothing of who sent it.
func (c Code) IsAboutHandset() bool {
	return c == InvalidTo || c == NotMobile || c == Unsubscribed || (c >= Unreachable && c <= UnknownError)
}

// Text describes a code that a message's status can have. For the others, the answer has its own words.
func (c Code) Text() string {
	switch c {
	case Unsubscribed:
		return "The recipient has opted out"
	case InvalidTo, NotMobile:
		return "Not a valid mobile number"
	case QueueOverflow:
		return "Queue overflow"
	case AccountSuspended:
		return "Account suspended"
	case Unreachable:
		return "Unreachable destination handset"
	case Blocked:
		return "Message blocked"
	case UnknownHandset:
		return "Unknown destination handset"
	case Landline:
		return "Landline or unreachable carrier"
	case Filtered:
		return "Message filtered"
	case UnknownError:
		return "Unknown error"
	case ValidityExpired:
		return "Validity period expired"
	case PumpingBlocked, PumpingBlockedLong:
		return "Blocked as SMS pumping"
	}
	return "Error " + c.String()
}

func (c Code) String() string { return strconv.Itoa(int(c)) }

// httpStatus returns the status of an answer that has the code.
func (c Code) httpStatus() int {
	switch c {
	case Unauthenticated:
		return http.StatusUnauthorized
	case AccountNotActive, Forbidden:
		return http.StatusForbidden
	case MethodNotAllowed:
		return http.StatusMethodNotAllowed
	case NotFound:
		return http.StatusNotFound
	case Conflict, NotCancelable:
		return http.StatusConflict
	case TooManyRequests, SenderQueueFull:
		return http.StatusTooManyRequests
	case InternalError:
		return http.StatusInternalServerError
	case Unavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

// Error is the body of an answer that refuses a request.
type Error struct {
	Code     Code   `json:"code"`
	Message  string `json:"message"`
	MoreInfo string `json:"more_info"`
	Status   int    `json:"status"`
}

// Errorf returns an error with the HTTP status that usually goes with its code.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{
		Code:     code,
		Message:  fmt.Sprintf(format, args...),
		MoreInfo: "https://www.twilio.com/docs/errors/" + code.String(),
		Status:   code.httpStatus(),
	}
}

func (e *Error) Error() string { return e.Code.String() + ": " + e.Message }
