package smpp

// SubmitSM is the body of submit_sm (§4.4.1).
type SubmitSM struct {
	ServiceType          string
	Source, Dest         Address
	ESMClass             byte
	ProtocolID           byte
	PriorityFlag         byte
	ScheduleDeliveryTime string // see [ParseTime]
	ValidityPeriod       string
	RegisteredDelivery   byte
	ReplaceIfPresent     byte
	DataCoding           byte
	DefaultMsgID         byte
	ShortMessage         []byte // at most 254 octets
	TLVs                 TLVs
}

// SubmitSMResp is the body of submit_sm_resp (§4.4.2).
type SubmitSMResp struct {
	MessageID string
	TLVs      TLVs // only data_sm_resp and SMPP 5.0 have any
}

// DeliverSM is the body of deliver_sm (§4.6.1), which has the fields of submit_sm.
type DeliverSM SubmitSM

// DeliverSMResp is the body of deliver_sm_resp (§4.6.2). Its MessageID is unused.
type DeliverSMResp SubmitSMResp

// DataSM is the body of data_sm (§4.7.1). Its text is in message_payload.
type DataSM struct {
	ServiceType        string
	Source, Dest       Address
	ESMClass           byte
	RegisteredDelivery byte
	DataCoding         byte
	TLVs               TLVs
}

// DataSMResp is the body of data_sm_resp (§4.7.2).
type DataSMResp SubmitSMResp

// SubmitMulti is the body of submit_multi (§4.5.1).
type SubmitMulti struct {
	Message SubmitSM // its Dest is unused
	Dests   []MultiDest
}

// MultiDest is one destination of a submit_multi.
type MultiDest struct {
	Address
	IsList bool // Addr names a distribution list
}

// SubmitMultiResp is the body of submit_multi_resp (§4.5.2).
type SubmitMultiResp struct {
	MessageID    string
	Unsuccessful []Unsuccessful
}

// Unsuccessful is a destination that a submit_multi did not reach.
type Unsuccessful struct {
	Dest   Address
	Status Status
}

// AlertNotification is the body of alert_notification (§4.12.1). It has no response.
type AlertNotification struct {
	Source, ESME Address
	TLVs         TLVs
}

func (*SubmitSM) Command() Command          { return CmdSubmitSM }
func (*SubmitSMResp) Command() Command      { return CmdSubmitSM.Response() }
func (*DeliverSM) Command() Command         { return CmdDeliverSM }
func (*DeliverSMResp) Command() Command     { return CmdDeliverSM.Response() }
func (*DataSM) Command() Command            { return CmdDataSM }
func (*DataSMResp) Command() Command        { return CmdDataSM.Response() }
func (*SubmitMulti) Command() Command       { return CmdSubmitMulti }
func (*SubmitMultiResp) Command() Command   { return CmdSubmitMulti.Response() }
func (*AlertNotification) Command() Command { return CmdAlertNotification }

// UserData returns short_message, or message_payload if that is empty.
func (m *SubmitSM) UserData() []byte {
	if len(m.ShortMessage) > 0 {
		return m.ShortMessage
	}
	payload, _ := m.TLVs.Get(TagMessagePayload)
	return payload
}

// UserData returns short_message, or message_payload if that is empty.
func (m *DeliverSM) UserData() []byte { return (*SubmitSM)(m).UserData() }

// AsSubmit returns the submit_sm that says the same as d.
func (d *DataSM) AsSubmit() *SubmitSM {
	return &SubmitSM{
		ServiceType: d.ServiceType, Source: d.Source, Dest: d.Dest, ESMClass: d.ESMClass,
		RegisteredDelivery: d.RegisteredDelivery, DataCoding: d.DataCoding, TLVs: d.TLVs,
	}
}

func (m *SubmitSM) fields(c *codec) {
	m.fieldsBeforeDest(c)
	c.address(&m.Dest, StatusInvalidDest, "destination_addr")
	m.fieldsAfterDest(c)
}

func (m *SubmitSM) fieldsBeforeDest(c *codec) {
	c.text(&m.ServiceType, StatusInvalidServiceType, "service_type")
	c.address(&m.Source, StatusInvalidSource, "source_addr")
}

func (m *SubmitSM) fieldsAfterDest(c *codec) {
	c.octet(&m.ESMClass, "esm_class")
	c.octet(&m.ProtocolID, "protocol_id")
	c.octet(&m.PriorityFlag, "priority_flag")
	c.text(&m.ScheduleDeliveryTime, StatusInvalidSchedule, "schedule_delivery_time")
	c.text(&m.ValidityPeriod, StatusInvalidExpiry, "validity_period")
	c.octet(&m.RegisteredDelivery, "registered_delivery")
	c.octet(&m.ReplaceIfPresent, "replace_if_present_flag")
	c.octet(&m.DataCoding, "data_coding")
	c.octet(&m.DefaultMsgID, "sm_default_msg_id")
	c.shortMessage(&m.ShortMessage)
	c.tlvs(&m.TLVs)
}

func (r *SubmitSMResp) fields(c *codec) {
	c.text(&r.MessageID, StatusInvalidMessageID, "message_id")
	c.tlvs(&r.TLVs)
}

func (m *DeliverSM) fields(c *codec)     { (*SubmitSM)(m).fields(c) }
func (r *DeliverSMResp) fields(c *codec) { (*SubmitSMResp)(r).fields(c) }
func (r *DataSMResp) fields(c *codec)    { (*SubmitSMResp)(r).fields(c) }

func (d *DataSM) fields(c *codec) {
	c.text(&d.ServiceType, StatusInvalidServiceType, "service_type")
	c.address(&d.Source, StatusInvalidSource, "source_addr")
	c.address(&d.Dest, StatusInvalidDest, "destination_addr")
	c.octet(&d.ESMClass, "esm_class")
	c.octet(&d.RegisteredDelivery, "registered_delivery")
	c.octet(&d.DataCoding, "data_coding")
	c.tlvs(&d.TLVs)
}

func (m *SubmitMulti) fields(c *codec) {
	m.Message.fieldsBeforeDest(c)
	if n := c.count(len(m.Dests), 255, StatusInvalidDestCount, "number_of_dests"); c.decoding && n > 0 {
		m.Dests = make([]MultiDest, n)
	}
	for i := range m.Dests {
		m.Dests[i].fields(c)
	}
	m.Message.fieldsAfterDest(c)
}

func (d *MultiDest) fields(c *codec) {
	const address, list = 1, 2
	flag := byte(address)
	if d.IsList {
		flag = list
	}
	c.octet(&flag, "dest_flag")
	switch flag {
	case address:
		c.address(&d.Address, StatusInvalidDest, "destination_addr")
	case list:
		if c.decoding {
			d.IsList = true
		}
		c.text(&d.Addr, StatusInvalidListName, "dl_name")
	default:
		c.fail(StatusInvalidDestFlag, "%s is neither 1 nor 2", "dest_flag")
	}
}

func (r *SubmitMultiResp) fields(c *codec) {
	c.text(&r.MessageID, StatusInvalidMessageID, "message_id")
	if n := c.count(len(r.Unsuccessful), 255, StatusInvalidDestCount, "no_unsuccess"); c.decoding && n > 0 {
		r.Unsuccessful = make([]Unsuccessful, n)
	}
	for i := range r.Unsuccessful {
		c.address(&r.Unsuccessful[i].Dest, StatusInvalidDest, "destination_addr")
		c.statusCode(&r.Unsuccessful[i].Status, "error_status_code")
	}
}

func (a *AlertNotification) fields(c *codec) {
	c.address(&a.Source, StatusInvalidSource, "source_addr")
	c.address(&a.ESME, StatusInvalidDest, "esme_addr")
	c.tlvs(&a.TLVs)
}
