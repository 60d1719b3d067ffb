package story

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
)

// meaning explains an event's SMPP status or, in a receipt, its error code.
func meaning(e index.Event) string {
	switch receipt := e.Event == "receipt" || e.Event == "suppressed" || e.Event == "parked"; {
	case e.Status != 0:
		return status(smpp.Status(e.Status))
	case !receipt || strings.Trim(e.Error, "0") == "":
		return ""
	case e.State == "delivered":
		return "It also gave error " + e.Error + ", which does not change the outcome."
	}
	if code, err := strconv.Atoi(e.Error); err == nil && networkErrors[code] != "" {
		return "In GSM networks, error " + e.Error + " means that " + networkErrors[code] + ". Carriers differ, so check this one's list."
	}
	return "Error " + e.Error + " is the carrier's own code; its list has the meaning."
}

func status(s smpp.Status) string {
	if !strings.HasPrefix(s.String(), "ESME_") {
		return fmt.Sprintf("Status 0x%02X is not one of SMPP 3.4's; the peer's own list has the meaning.", uint32(s))
	}
	return fmt.Sprintf("Status 0x%02X is %v: %s.", uint32(s), s, s.Meaning())
}

// networkErrors are the MAP errors that the delivery of a short message can meet (3GPP TS 29.002).
// SMPP leaves a receipt's err field to the carrier, and many put these there.
var networkErrors = map[int]string{
	1:  "the number is not in use",
	5:  "the network that serves the handset does not know the subscriber",
	6:  "the handset is off or out of coverage",
	8:  "the subscriber may not roam where the handset is",
	9:  "the SIM failed authentication",
	11: "the subscription does not include SMS",
	12: "the handset is blocked, as a stolen one is",
	13: "the subscriber is barred from receiving messages",
	21: "the network that serves the handset does not support SMS",
	27: "the handset is off or out of coverage",
	31: "the handset was busy with another message",
	32: "the handset did not take the message, often because its memory is full",
	33: "the network's list of messages that wait for the handset is full",
	34: "a system in the network failed",
	35: "the network found data missing from the request",
	36: "the network found a value in the request that it does not accept",
}
