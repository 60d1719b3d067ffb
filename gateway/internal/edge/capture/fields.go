package capture

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

var tagNames = map[smpp.Tag]string{
	smpp.TagAdditionalStatusInfoText: "additional_status_info_text", smpp.TagReceiptedMessageID: "receipted_message_id",
	smpp.TagUserMessageReference: "user_message_reference", smpp.TagUserResponseCode: "user_response_code",
	smpp.TagSARMsgRefNum: "sar_msg_ref_num", smpp.TagSARTotalSegments: "sar_total_segments", smpp.TagSARSegmentSeqnum: "sar_segment_seqnum",
	smpp.TagSCInterfaceVersion: "sc_interface_version", smpp.TagNetworkErrorCode: "network_error_code", smpp.TagMessageState: "message_state",
}

// fields collects what is shown of a body.
type fields struct {
	list   []Field
	zero   text.Alphabet // what data_coding 0 means to the peer
	hidden bool
}

func (f *fields) text(name, value string) {
	if value != "" {
		f.list = append(f.list, Field{name, timeline.Readable(value)})
	}
}

func (f *fields) octet(name string, value byte) {
	if value != 0 {
		f.text(name, fmt.Sprintf("0x%02X", value))
	}
}

func (f *fields) address(name string, a smpp.Address) {
	if a != (smpp.Address{}) {
		f.text(name, strings.TrimSpace(fmt.Sprintf("%s (ton %d, npi %d)", a.Addr, a.TON, a.NPI)))
	}
}

func (f *fields) body(body smpp.Body) {
	switch b := body.(type) {
	case *smpp.Bind:
		f.text("system_id", b.SystemID)
		f.text("password", b.Password)
		f.text("system_type", b.SystemType)
		f.octet("interface_version", b.InterfaceVersion)
		f.address("address_range", b.AddressRange)
	case *smpp.BindResp:
		f.text("system_id", b.SystemID)
		f.tlvs(b.TLVs)
	case *smpp.SubmitSM:
		f.message(b, nil)
	case *smpp.DeliverSM:
		f.message((*smpp.SubmitSM)(b), nil)
	case *smpp.DataSM:
		f.message(b.AsSubmit(), nil)
	case *smpp.SubmitMulti:
		f.message(&b.Message, b.Dests)
	case *smpp.SubmitSMResp:
		f.text("message_id", b.MessageID)
		f.tlvs(b.TLVs)
	case *smpp.DataSMResp:
		f.body((*smpp.SubmitSMResp)(b))
	case *smpp.SubmitMultiResp:
		f.text("message_id", b.MessageID)
		for _, failed := range b.Unsuccessful {
			f.text("unsuccess_sme", failed.Dest.Addr+": "+failed.Status.String())
		}
	default:
		f.ancillary(body)
	}
}

func (f *fields) ancillary(body smpp.Body) {
	switch b := body.(type) {
	case *smpp.QuerySM:
		f.text("message_id", b.MessageID)
		f.address("source_addr", b.Source)
	case *smpp.QuerySMResp:
		f.text("message_id", b.MessageID)
		f.text("final_date", b.FinalDate)
		if b.MessageState != 0 {
			f.text("message_state", b.MessageState.String())
		}
		f.octet("error_code", b.ErrorCode)
	case *smpp.CancelSM:
		f.text("message_id", b.MessageID)
		f.message(&smpp.SubmitSM{ServiceType: b.ServiceType, Source: b.Source, Dest: b.Dest}, nil)
	case *smpp.ReplaceSM:
		f.text("message_id", b.MessageID)
		f.message(&smpp.SubmitSM{
			Source: b.Source, ScheduleDeliveryTime: b.ScheduleDeliveryTime, ValidityPeriod: b.ValidityPeriod,
			RegisteredDelivery: b.RegisteredDelivery, DefaultMsgID: b.DefaultMsgID, ShortMessage: b.ShortMessage, TLVs: b.TLVs,
		}, nil)
	case *smpp.CancelSMResp:
		f.tlvs(b.TLVs)
	case *smpp.ReplaceSMResp:
		f.tlvs(b.TLVs)
	case *smpp.AlertNotification:
		f.address("source_addr", b.Source)
		f.address("esme_addr", b.ESME)
		f.tlvs(b.TLVs)
	case *smpp.Outbind:
		f.body(&smpp.Bind{SystemID: b.SystemID, Password: b.Password})
	}
}

func (f *fields) message(m *smpp.SubmitSM, dests []smpp.MultiDest) {
	f.text("service_type", m.ServiceType)
	f.address("source_addr", m.Source)
	f.address("destination_addr", m.Dest)
	for _, dest := range dests {
		f.address("destination_addr", dest.Address)
	}
	f.octet("esm_class", m.ESMClass)
	f.octet("protocol_id", m.ProtocolID)
	f.octet("priority_flag", m.PriorityFlag)
	f.text("schedule_delivery_time", m.ScheduleDeliveryTime)
	f.text("validity_period", m.ValidityPeriod)
	f.octet("registered_delivery", m.RegisteredDelivery)
	f.octet("replace_if_present_flag", m.ReplaceIfPresent)
	f.octet("data_coding", m.DataCoding)
	f.octet("sm_default_msg_id", m.DefaultMsgID)
	f.userData(m)
	f.tlvs(m.TLVs)
}

func (f *fields) userData(m *smpp.SubmitSM) {
	name := "short_message"
	if len(m.ShortMessage) == 0 {
		name = "message_payload"
	}
	content, segment, _ := text.Read(m, f.zero) // a broken header is shown as part of the text
	if segment.Total > 0 {
		f.text("part", fmt.Sprintf("%d of %d, reference %d", segment.Seq, segment.Total, segment.Reference))
	}
	switch {
	case m.ESMClass&(smpp.ESMReceipt|smpp.ESMIntermediate) != 0 && (f.hidden || content.Alphabet != text.UCS2):
		f.text(name, string(m.UserData())) // read as GSM, an id's "_" and "@" would change
	case f.hidden:
		f.text(name, strings.Repeat("*", min(len(content.Data), len(secret))))
	case content.Alphabet == text.Binary:
		f.text(name, hex.EncodeToString(content.Data))
	default:
		f.text(name, content.String())
	}
}

func (f *fields) tlvs(tlvs smpp.TLVs) {
	for _, t := range tlvs {
		name, known := tagNames[t.Tag]
		if !known {
			name = fmt.Sprintf("TLV 0x%04X", uint16(t.Tag))
		}
		switch {
		case t.Tag == smpp.TagMessagePayload:
		case t.Tag == smpp.TagReceiptedMessageID, t.Tag == smpp.TagAdditionalStatusInfoText:
			f.text(name, strings.TrimSuffix(string(t.Value), "\x00"))
		case t.Tag == smpp.TagMessageState && len(t.Value) == 1:
			f.text(name, fmt.Sprintf("%d (%v)", t.Value[0], smpp.MessageState(t.Value[0])))
		default:
			f.text(name, fmt.Sprintf("0x%X", t.Value))
		}
	}
}
