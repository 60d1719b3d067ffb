package webhook

import "encoding/json"

// incident is the data of the webhook pumping.detected.
type incident struct {
	common
	Mode   string `json:"mode"`
	Signal string `json:"signal"`
	Range  string `json:"range"`
	Reason string `json:"reason"`
}

func (n *notice) pumpingBody(head common) ([]byte, error) {
	m, s := n.message, n.message.Suspicion
	data := incident{common: head, Mode: m.Origin.Name, Signal: s.Signal, Range: s.Range, Reason: s.Reason}
	return json.Marshal(payload[incident]{Type: "pumping.detected", Timestamp: n.At.UTC(), Data: data})
}
