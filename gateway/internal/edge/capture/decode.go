package capture

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/smsgw/smsgw/smpp"
)

// PDU is one that was kept, decoded.
type PDU struct {
	At         time.Time `json:"at"`
	Direction  string    `json:"direction" enum:"sent,received" doc:"As the gateway sees it."`
	Command    string    `json:"command"`
	Sequence   uint32    `json:"sequence"`
	Status     string    `json:"status,omitempty" doc:"Of a response: its name, and for an error its meaning."`
	Length     int       `json:"length"`
	Fields     []Field   `json:"fields" nullable:"false" doc:"In wire order. Those that are empty or zero are left out."`
	TextHidden bool      `json:"text_hidden,omitempty" doc:"Asterisks stand in for its text."`
	Fault      string    `json:"fault,omitempty" doc:"Why it could not be read to its end."`
	Hex        string    `json:"hex"`
}

// Field is one field of a PDU's body, under the specification's name.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// decode reads a PDU as far as it was kept.
func (r record) decode() (smpp.PDU, error) {
	frame := r.frame()
	if r.length() != len(frame) {
		frame = slices.Clone(frame)
		binary.BigEndian.PutUint32(frame, uint32(len(frame)))
	}
	return smpp.Decode(frame)
}

// PDUs returns the latest of those kept, oldest first.
func (b *Bind) PDUs(limit int, hideText bool) []PDU {
	if b.OverHTTP() {
		return b.exchangePDUs(limit, hideText)
	}
	policy := b.store.policy.Load()
	name := b.Describe().Name
	alphabet := policy.carriers[name]
	if b.side == &b.store.applications {
		alphabet = policy.accounts[name]
	}
	records := b.records(hideText)
	shown := []PDU{}
	for _, r := range records[max(len(records)-limit, 0):] {
		p, err := r.decode()
		f := fields{list: []Field{}, zero: alphabet, hidden: r.is(flagHidden)}
		f.body(p.Body)
		command := commandOf(r.frame())
		pdu := PDU{
			At: b.opened.Add(r.at()).UTC(), Direction: "received", Command: command.String(), Sequence: p.Sequence,
			Length: r.length(), Fields: f.list, TextHidden: f.hidden, Hex: hex.EncodeToString(r.frame()),
		}
		if r.is(flagSent) {
			pdu.Direction = "sent"
		}
		if p.Status != smpp.StatusOK {
			pdu.Status = fmt.Sprintf("%v: %s", p.Status, p.Status.Meaning())
		} else if command.IsResponse() {
			pdu.Status = p.Status.String()
		}
		if r.length() > len(r.frame()) {
			pdu.Fault = fmt.Sprintf("only its first %d octets were kept", len(r.frame()))
		} else if bad, ok := errors.AsType[*smpp.BodyError](err); ok {
			pdu.Fault = bad.Reason
		}
		shown = append(shown, pdu)
	}
	return shown
}
