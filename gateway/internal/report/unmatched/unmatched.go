// Package unmatched says why a receipt found no message, and what would cure that.
//
// It asks the matcher again with one setting changed at a time. The first change
// that finds a message is the likely cause.
package unmatched

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/correlate"
	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
)

// minShared is how much of an id must be in another for that to be more than chance.
const minShared = 6

// Diagnosis is the likely cause of one unmatched receipt.
type Diagnosis struct {
	Cause       string `json:"cause" enum:"id_form,other_carrier,other_handset,too_late,unreadable,ambiguous,response_lost,cured,never_ours,other"`
	Explanation string `json:"explanation"`
	Cure        string `json:"cure,omitempty" doc:"What to change, if anything would help."`
	Message     string `json:"message,omitempty" doc:"The message that it is probably about."`
}

// History finds what a receipt may be about.
type History struct {
	Config    *config.Config
	WithID    correlate.Finder
	ToHandset func(number string) []*timeline.Message // the latest before the receipt
	InDoubt   func(timeline.ID) bool                  // whether a part of one of those ever was
}

// Diagnose explains a stray receipt that was set aside for that reason.
func (h History) Diagnose(stray *timeline.Message, reason string) Diagnosis {
	i := slices.IndexFunc(h.Config.Carriers, func(c config.Carrier) bool { return c.Name == stray.Carrier() })
	switch miss := correlate.Miss(reason); {
	case i >= 0 && miss == correlate.NoID:
		return Diagnosis{Cause: "unreadable", Explanation: "No id could be read in the receipt.",
			Cure: "Describe its form with pattern in [carrier.receipts], with groups named id and stat."}
	case i >= 0 && miss == correlate.Ambiguous:
		return Diagnosis{Cause: "ambiguous", Explanation: "Its id fits more than one open message, and it names no handset to tell them apart.",
			Cure: "Pin ids in [carrier.receipts] to the form that smsgw probe reports."}
	case i < 0 || (miss != correlate.UnknownID && miss != correlate.OtherHandset):
		return Diagnosis{Cause: "other", Explanation: "It was set aside because " + reason + "."}
	}
	c := &h.Config.Carriers[i]
	receipt := &correlate.Receipt{TLVID: stray.Origin.CarrierID, TextID: stray.Origin.TextID, From: stray.To.Addr, To: stray.From.Addr}
	if d, ok := h.byID(c, receipt, stray.AcceptedAt); ok {
		return d
	}
	if d, ok := h.byHandset(c, receipt); ok {
		return d
	}
	return Diagnosis{Cause: "never_ours", Explanation: "No message in the history has this id, in any form or at any carrier. " +
		"Another system may use the same carrier account, or the message may have left the history.",
		Cure: "Give each system a carrier account of its own."}
}

func (h History) byID(c *config.Carrier, receipt *correlate.Receipt, came timeline.Time) (Diagnosis, bool) {
	match := func(carrier string, d correlate.Dialect) *timeline.Message {
		m, miss := (&correlate.Matcher{Carrier: carrier, Dialect: &d}).Match(receipt, h.WithID)
		if miss != "" || m.Message.AcceptedAt > came {
			return nil
		}
		return m.Message
	}
	own, horizon := c.Receipts.Dialect, h.Config.Retention.FinalState.Duration
	if m := match(c.Name, own); m != nil && m.State.Final() && m.FinalAt.Add(horizon) <= came {
		return Diagnosis{"too_late", "It came longer after its message had ended than final_state allows.",
			"Raise final_state in [retention].", m.ID.String()}, true
	} else if m != nil {
		return Diagnosis{"cured", "With the present settings it would have found its message.", "", m.ID.String()}, true
	}
	for _, form := range [...]correlate.Form{correlate.Same, correlate.HexToDecimal, correlate.DecimalToHex} {
		pinned := own
		pinned.IDs = form
		if m := match(c.Name, pinned); m != nil {
			return Diagnosis{"id_form", fmt.Sprintf("It would match a message with ids = %q, but the carrier has ids = %q.", form, own.IDs),
				fmt.Sprintf("Set ids = %q in [carrier.receipts].", form), m.ID.String()}, true
		}
	}
	for i := range h.Config.Carriers {
		if other := h.Config.Carriers[i].Name; other != c.Name {
			if m := match(other, correlate.Dialect{}); m != nil {
				return Diagnosis{"other_carrier", fmt.Sprintf("Its message left through %s, so %s and %[1]s seem to be one account at the carrier.", other, c.Name),
					"Make them one [[carrier]], with addresses or binds for its several connections.", m.ID.String()}, true
			}
		}
	}
	own.AnyDestination = true
	if m := match(c.Name, own); m != nil {
		return Diagnosis{"other_handset", fmt.Sprintf("The message with this id went to %v, and the receipt names another number.", m.To),
			"If the carrier rewrites numbers, set check_destination = false in [carrier.receipts].", m.ID.String()}, true
	}
	return Diagnosis{}, false
}

func (h History) byHandset(c *config.Carrier, receipt *correlate.Receipt) (lost Diagnosis, ok bool) {
	named := timeline.CarrierKey(cmp.Or(receipt.TextID, receipt.TLVID))
	for _, m := range h.ToHandset(receipt.From) {
		for _, a := range m.Attempts {
			for _, p := range a.Parts {
				switch given := timeline.CarrierKey(p.CarrierID); {
				case a.Carrier != c.Name:
				case len(given) >= minShared && strings.Contains(named, given):
					return Diagnosis{"id_form", fmt.Sprintf("Its id holds the response's, %q, and more.", p.CarrierID),
						"Set pattern in [carrier.receipts] so that its id group takes only that much.", m.ID.String()}, true
				case len(named) >= minShared && strings.Contains(given, named):
					return Diagnosis{"id_form", fmt.Sprintf("Its id is only a piece of the response's, %q.", p.CarrierID),
						"Ask the carrier to send the whole id in receipted_message_id.", m.ID.String()}, true
				case !ok && h.InDoubt(m.ID):
					lost = Diagnosis{"response_lost", "The response to a message for this handset never came, so the id that it gave is not known.",
						"If that happens often, raise response_timeout or lower window.", m.ID.String()}
					ok = true
				}
			}
		}
	}
	return lost, ok
}
