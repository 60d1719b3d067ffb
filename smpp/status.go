package smpp

import "fmt"

// Status is a command_status (§5.1.3). Peers also send reserved and vendor values.
type Status uint32

// The statuses of SMPP 3.4.
const (
	StatusOK                        Status = 0x00
	StatusInvalidMessageLength      Status = 0x01
	StatusInvalidCommandLength      Status = 0x02
	StatusInvalidCommand            Status = 0x03
	StatusInvalidBindState          Status = 0x04
	StatusAlreadyBound              Status = 0x05
	StatusInvalidPriority           Status = 0x06
	StatusInvalidRegisteredDelivery Status = 0x07
	StatusSystemError               Status = 0x08
	StatusInvalidSource             Status = 0x0A
	StatusInvalidDest               Status = 0x0B
	StatusInvalidMessageID          Status = 0x0C
	StatusBindFailed                Status = 0x0D
	StatusInvalidPassword           Status = 0x0E
	StatusInvalidSystemID           Status = 0x0F
	StatusCancelFailed              Status = 0x11
	StatusReplaceFailed             Status = 0x13
	StatusQueueFull                 Status = 0x14
	StatusInvalidServiceType        Status = 0x15
	StatusInvalidDestCount          Status = 0x33
	StatusInvalidListName           Status = 0x34
	StatusInvalidDestFlag           Status = 0x40
	StatusInvalidReplace            Status = 0x42
	StatusInvalidESMClass           Status = 0x43
	StatusCannotSubmitToList        Status = 0x44
	StatusSubmitFailed              Status = 0x45
	StatusInvalidSourceTON          Status = 0x48
	StatusInvalidSourceNPI          Status = 0x49
	StatusInvalidDestTON            Status = 0x50
	StatusInvalidDestNPI            Status = 0x51
	StatusInvalidSystemType         Status = 0x53
	StatusInvalidReplaceFlag        Status = 0x54
	StatusInvalidMessageCount       Status = 0x55
	StatusThrottled                 Status = 0x58
	StatusInvalidSchedule           Status = 0x61
	StatusInvalidExpiry             Status = 0x62
	StatusInvalidDefaultMessage     Status = 0x63
	StatusTemporaryAppError         Status = 0x64
	StatusPermanentAppError         Status = 0x65
	StatusRejectedByApp             Status = 0x66
	StatusQueryFailed               Status = 0x67
	StatusInvalidTLVStream          Status = 0xC0
	StatusTLVNotAllowed             Status = 0xC1
	StatusInvalidTLVLength          Status = 0xC2
	StatusMissingTLV                Status = 0xC3
	StatusInvalidTLVValue           Status = 0xC4
	StatusDeliveryFailure           Status = 0xFE
	StatusUnknownError              Status = 0xFF
)

// String returns the specification's name, such as "ESME_RTHROTTLED", or the number.
func (s Status) String() string {
	if t, ok := statusTexts[s]; ok {
		return t.name
	}
	return fmt.Sprintf("0x%08X", uint32(s))
}

// Meaning explains s in a few plain words.
func (s Status) Meaning() string {
	if t, ok := statusTexts[s]; ok {
		return t.meaning
	}
	return "a status that SMPP 3.4 does not define"
}

var statusTexts = map[Status]struct{ name, meaning string }{
	StatusOK:                        {"ESME_ROK", "no error"},
	StatusInvalidMessageLength:      {"ESME_RINVMSGLEN", "the message is too long or its length is wrong"},
	StatusInvalidCommandLength:      {"ESME_RINVCMDLEN", "the PDU ends too early"},
	StatusInvalidCommand:            {"ESME_RINVCMDID", "unknown command"},
	StatusInvalidBindState:          {"ESME_RINVBNDSTS", "not allowed on this bind"},
	StatusAlreadyBound:              {"ESME_RALYBND", "already bound, or too many binds"},
	StatusInvalidPriority:           {"ESME_RINVPRTFLG", "invalid priority"},
	StatusInvalidRegisteredDelivery: {"ESME_RINVREGDLVFLG", "invalid registered_delivery"},
	StatusSystemError:               {"ESME_RSYSERR", "system error"},
	StatusInvalidSource:             {"ESME_RINVSRCADR", "invalid source address"},
	StatusInvalidDest:               {"ESME_RINVDSTADR", "invalid destination address"},
	StatusInvalidMessageID:          {"ESME_RINVMSGID", "unknown message id"},
	StatusBindFailed:                {"ESME_RBINDFAIL", "bind failed"},
	StatusInvalidPassword:           {"ESME_RINVPASWD", "wrong password"},
	StatusInvalidSystemID:           {"ESME_RINVSYSID", "unknown system_id"},
	StatusCancelFailed:              {"ESME_RCANCELFAIL", "cancel failed"},
	StatusReplaceFailed:             {"ESME_RREPLACEFAIL", "replace failed"},
	StatusQueueFull:                 {"ESME_RMSGQFUL", "the queue is full"},
	StatusInvalidServiceType:        {"ESME_RINVSERTYP", "invalid service type"},
	StatusInvalidDestCount:          {"ESME_RINVNUMDESTS", "invalid number of destinations"},
	StatusInvalidListName:           {"ESME_RINVDLNAME", "unknown distribution list"},
	StatusInvalidDestFlag:           {"ESME_RINVDESTFLAG", "invalid destination flag"},
	StatusInvalidReplace:            {"ESME_RINVSUBREP", "submit with replace is not possible"},
	StatusInvalidESMClass:           {"ESME_RINVESMCLASS", "invalid esm_class"},
	StatusCannotSubmitToList:        {"ESME_RCNTSUBDL", "cannot submit to a distribution list"},
	StatusSubmitFailed:              {"ESME_RSUBMITFAIL", "submit failed"},
	StatusInvalidSourceTON:          {"ESME_RINVSRCTON", "invalid source type of number"},
	StatusInvalidSourceNPI:          {"ESME_RINVSRCNPI", "invalid source numbering plan"},
	StatusInvalidDestTON:            {"ESME_RINVDSTTON", "invalid destination type of number"},
	StatusInvalidDestNPI:            {"ESME_RINVDSTNPI", "invalid destination numbering plan"},
	StatusInvalidSystemType:         {"ESME_RINVSYSTYP", "invalid system_type"},
	StatusInvalidReplaceFlag:        {"ESME_RINVREPFLAG", "invalid replace_if_present flag"},
	StatusInvalidMessageCount:       {"ESME_RINVNUMMSGS", "invalid number of messages"},
	StatusThrottled:                 {"ESME_RTHROTTLED", "sending too fast"},
	StatusInvalidSchedule:           {"ESME_RINVSCHED", "invalid delivery time"},
	StatusInvalidExpiry:             {"ESME_RINVEXPIRY", "invalid validity period"},
	StatusInvalidDefaultMessage:     {"ESME_RINVDFTMSGID", "unknown predefined message"},
	StatusTemporaryAppError:         {"ESME_RX_T_APPN", "temporary error at the receiver"},
	StatusPermanentAppError:         {"ESME_RX_P_APPN", "permanent error at the receiver"},
	StatusRejectedByApp:             {"ESME_RX_R_APPN", "rejected by the receiver"},
	StatusQueryFailed:               {"ESME_RQUERYFAIL", "query failed"},
	StatusInvalidTLVStream:          {"ESME_RINVOPTPARSTREAM", "malformed optional parameters"},
	StatusTLVNotAllowed:             {"ESME_ROPTPARNOTALLWD", "optional parameter not allowed"},
	StatusInvalidTLVLength:          {"ESME_RINVPARLEN", "invalid parameter length"},
	StatusMissingTLV:                {"ESME_RMISSINGOPTPARAM", "an expected optional parameter is missing"},
	StatusInvalidTLVValue:           {"ESME_RINVOPTPARAMVAL", "invalid optional parameter value"},
	StatusDeliveryFailure:           {"ESME_RDELIVERYFAILURE", "delivery failed"},
	StatusUnknownError:              {"ESME_RUNKNOWNERR", "unknown error"},
}
