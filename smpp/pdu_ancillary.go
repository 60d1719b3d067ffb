package smpp

// QuerySM is the body of query_sm (§4.8.1).
type QuerySM struct {
	MessageID string
	Source    Address
}

// QuerySMResp is the body of query_sm_resp (§4.8.2).
type QuerySMResp struct {
	MessageID    string
	FinalDate    string // empty until the state is final
	MessageState MessageState
	ErrorCode    byte
}

// CancelSM is the body of cancel_sm (§4.9.1). Without a MessageID it names
// every message from Source to Dest.
type CancelSM struct {
	ServiceType  string
	MessageID    string
	Source, Dest Address
}

// ReplaceSM is the body of replace_sm (§4.10.1). Empty times keep the original's.
type ReplaceSM struct {
	MessageID            string
	Source               Address
	ScheduleDeliveryTime string
	ValidityPeriod       string
	RegisteredDelivery   byte
	DefaultMsgID         byte
	ShortMessage         []byte
	TLVs                 TLVs // SMPP 5.0 only
}

// The responses that have no fields. Only a refusal from [Request.RefuseWith] has TLVs.
type (
	CancelSMResp  struct{ TLVs TLVs } // §4.9.2
	ReplaceSMResp struct{ TLVs TLVs } // §4.10.2
)

func (*QuerySM) Command() Command       { return CmdQuerySM }
func (*QuerySMResp) Command() Command   { return CmdQuerySM.Response() }
func (*CancelSM) Command() Command      { return CmdCancelSM }
func (*CancelSMResp) Command() Command  { return CmdCancelSM.Response() }
func (*ReplaceSM) Command() Command     { return CmdReplaceSM }
func (*ReplaceSMResp) Command() Command { return CmdReplaceSM.Response() }

func (q *QuerySM) fields(c *codec) {
	c.text(&q.MessageID, StatusInvalidMessageID, "message_id")
	c.address(&q.Source, StatusInvalidSource, "source_addr")
}

func (r *QuerySMResp) fields(c *codec) {
	c.text(&r.MessageID, StatusInvalidMessageID, "message_id")
	c.text(&r.FinalDate, StatusQueryFailed, "final_date")
	c.octet((*byte)(&r.MessageState), "message_state")
	c.octet(&r.ErrorCode, "error_code")
}

func (m *CancelSM) fields(c *codec) {
	c.text(&m.ServiceType, StatusInvalidServiceType, "service_type")
	c.text(&m.MessageID, StatusInvalidMessageID, "message_id")
	c.address(&m.Source, StatusInvalidSource, "source_addr")
	c.address(&m.Dest, StatusInvalidDest, "destination_addr")
}

func (m *ReplaceSM) fields(c *codec) {
	c.text(&m.MessageID, StatusInvalidMessageID, "message_id")
	c.address(&m.Source, StatusInvalidSource, "source_addr")
	c.text(&m.ScheduleDeliveryTime, StatusInvalidSchedule, "schedule_delivery_time")
	c.text(&m.ValidityPeriod, StatusInvalidExpiry, "validity_period")
	c.octet(&m.RegisteredDelivery, "registered_delivery")
	c.octet(&m.DefaultMsgID, "sm_default_msg_id")
	c.shortMessage(&m.ShortMessage)
	c.tlvs(&m.TLVs)
}

func (r *CancelSMResp) fields(c *codec)  { c.tlvs(&r.TLVs) }
func (r *ReplaceSMResp) fields(c *codec) { c.tlvs(&r.TLVs) }
