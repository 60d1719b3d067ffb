package smppout

import (
	"slices"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/smpp"
)

// Statuses that SMPP 5.0 adds (§4.7.6), and that carriers also send on a bind of 3.4.
const (
	statusServiceTypeUnauthorised smpp.Status = 0x100
	statusServiceTypeUnavailable  smpp.Status = 0x102
	statusServiceTypeDenied       smpp.Status = 0x103
	statusInvalidDataCoding       smpp.Status = 0x104
	statusInvalidSourceSubunit    smpp.Status = 0x105
	statusInvalidDestSubunit      smpp.Status = 0x106
)

// causeOf says what a carrier's refusal is about. A status that does not say, such as ESME_RSUBMITFAIL or a
// vendor's, is taken to be about the link, since that is how carriers report that our credit has run out.
func causeOf(status smpp.Status, c *config.Carrier) link.Cause {
	switch {
	case blamesMessage(status) || slices.Contains(c.AboutMessage, config.Status(status)):
		return link.AboutMessage
	case status == smpp.StatusThrottled && c.Retries(status):
		return link.AboutRate
	default:
		return link.AboutLink
	}
}

// blamesMessage reports whether a status (SMPP 3.4 §5.1.3) names something that the message's sender chose.
func blamesMessage(status smpp.Status) bool {
	switch status {
	case smpp.StatusInvalidDest, smpp.StatusInvalidDestTON, smpp.StatusInvalidDestNPI, statusInvalidDestSubunit,
		smpp.StatusInvalidDestCount, smpp.StatusInvalidDestFlag, smpp.StatusInvalidListName, smpp.StatusCannotSubmitToList:
		return true // its recipient
	case smpp.StatusInvalidSource, smpp.StatusInvalidSourceTON, smpp.StatusInvalidSourceNPI, statusInvalidSourceSubunit:
		return true // its sender
	case smpp.StatusInvalidMessageLength, smpp.StatusInvalidESMClass, statusInvalidDataCoding, smpp.StatusInvalidDefaultMessage:
		return true // its text
	case smpp.StatusInvalidPriority, smpp.StatusInvalidRegisteredDelivery, smpp.StatusInvalidSchedule, smpp.StatusInvalidExpiry,
		smpp.StatusInvalidReplace, smpp.StatusInvalidReplaceFlag, smpp.StatusInvalidMessageCount,
		smpp.StatusInvalidServiceType, statusServiceTypeUnauthorised, statusServiceTypeUnavailable, statusServiceTypeDenied:
		return true // its options
	case smpp.StatusInvalidTLVStream, smpp.StatusTLVNotAllowed, smpp.StatusInvalidTLVLength, smpp.StatusMissingTLV, smpp.StatusInvalidTLVValue:
		return true // its TLVs
	case smpp.StatusPermanentAppError, smpp.StatusRejectedByApp, smpp.StatusDeliveryFailure:
		return true // the far end has turned this one down
	default:
		return false
	}
}
