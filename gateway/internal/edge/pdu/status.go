package pdu

import (
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/smpp"
)

// Status returns what an application is answered for a refusal.
func Status(code refusal.Code) smpp.Status {
	switch code {
	case refusal.RecipientLimit, refusal.Repeated, refusal.Pumping, refusal.OptedOut, refusal.CapReached, refusal.NoCredit:
		return smpp.StatusSubmitFailed
	case refusal.RateExceeded:
		return smpp.StatusThrottled
	case refusal.BacklogFull, refusal.Unavailable:
		return smpp.StatusQueueFull
	case refusal.DestinationBlocked, refusal.NoRoute, refusal.NoPrice, refusal.InvalidRecipient:
		return smpp.StatusInvalidDest
	case refusal.SenderNotAllowed, refusal.InvalidSender:
		return smpp.StatusInvalidSource
	case refusal.CarrierNotAllowed, refusal.NodeNotAllowed, refusal.TwoTexts:
		return smpp.StatusTLVNotAllowed
	case refusal.UnknownCarrier, refusal.UnknownNode, refusal.InvalidRequest:
		return smpp.StatusInvalidTLVValue
	case refusal.UnknownAccount:
		return smpp.StatusInvalidSystemID
	case refusal.KeyReused:
		return smpp.StatusInvalidMessageID
	case refusal.NotReplaceable:
		return smpp.StatusReplaceFailed
	case refusal.InvalidSchedule:
		return smpp.StatusInvalidSchedule
	case refusal.InvalidValidity:
		return smpp.StatusInvalidExpiry
	case refusal.InvalidPriority:
		return smpp.StatusInvalidPriority
	case refusal.InvalidHeader:
		return smpp.StatusInvalidESMClass
	case refusal.InvalidRecipients:
		return smpp.StatusInvalidDestCount
	case refusal.TextTooLong, refusal.TooManyParts:
		return smpp.StatusInvalidMessageLength
	case refusal.TLVsTooLong:
		return smpp.StatusInvalidTLVLength
	case refusal.PredefinedMessage:
		return smpp.StatusInvalidDefaultMessage
	case refusal.DistributionList:
		return smpp.StatusCannotSubmitToList
	default:
		return smpp.StatusSystemError
	}
}
