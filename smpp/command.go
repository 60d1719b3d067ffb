package smpp

import "fmt"

// Command is a command_id (§5.1.2).
type Command uint32

// The requests of SMPP 3.4, and generic_nack. [Command.Response] gives the rest.
const (
	CmdGenericNack       Command = 0x80000000
	CmdBindReceiver      Command = 0x00000001
	CmdBindTransmitter   Command = 0x00000002
	CmdQuerySM           Command = 0x00000003
	CmdSubmitSM          Command = 0x00000004
	CmdDeliverSM         Command = 0x00000005
	CmdUnbind            Command = 0x00000006
	CmdReplaceSM         Command = 0x00000007
	CmdCancelSM          Command = 0x00000008
	CmdBindTransceiver   Command = 0x00000009
	CmdOutbind           Command = 0x0000000B
	CmdEnquireLink       Command = 0x00000015
	CmdSubmitMulti       Command = 0x00000021
	CmdAlertNotification Command = 0x00000102
	CmdDataSM            Command = 0x00000103
)

const responseBit Command = 0x80000000

// IsResponse reports whether c answers a request.
func (c Command) IsResponse() bool { return c&responseBit != 0 }

// Response returns the command that answers c.
func (c Command) Response() Command { return c | responseBit }

// expectsResponse is false for the two requests that have no response PDU.
func (c Command) expectsResponse() bool {
	return !c.IsResponse() && c != CmdOutbind && c != CmdAlertNotification
}

// String returns the specification's name, such as "submit_sm_resp".
func (c Command) String() string {
	if name, ok := commandNames[c]; ok {
		return name
	}
	if name, ok := commandNames[c&^responseBit]; ok {
		return name + "_resp"
	}
	return fmt.Sprintf("command 0x%08X", uint32(c))
}

var commandNames = map[Command]string{
	CmdGenericNack:       "generic_nack",
	CmdBindReceiver:      "bind_receiver",
	CmdBindTransmitter:   "bind_transmitter",
	CmdQuerySM:           "query_sm",
	CmdSubmitSM:          "submit_sm",
	CmdDeliverSM:         "deliver_sm",
	CmdUnbind:            "unbind",
	CmdReplaceSM:         "replace_sm",
	CmdCancelSM:          "cancel_sm",
	CmdBindTransceiver:   "bind_transceiver",
	CmdOutbind:           "outbind",
	CmdEnquireLink:       "enquire_link",
	CmdSubmitMulti:       "submit_multi",
	CmdAlertNotification: "alert_notification",
	CmdDataSM:            "data_sm",
}
