package request

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// Limits on a message's TLVs. Together they stay within the 16 KiB that a submit_sm may have.
const (
	maxTLVs     = config.MaxMessageTLVs
	maxTLVValue = 1024
)

// TLV is an optional parameter of SMPP, which every part of the message takes to the carrier.
type TLV struct {
	Tag  Tag    `json:"tag"`
	Text string `json:"text,omitempty" doc:"Its value as UTF-8, sent without a NUL."`
	Hex  string `json:"hex,omitempty" example:"0a1b" doc:"Its value as hexadecimal octets, in place of text."`
}

// Tag is a TLV's tag. JSON has no hexadecimal numbers, so it may also be a text such as "0x1400".
type Tag uint16

var errTag = errors.New(`write a tag from 1 to 65535, as in 5120 or "0x1400"`)

// ParseTag reads a tag in decimal or, after 0x, in hexadecimal.
func ParseTag(typed string) (Tag, error) {
	digits, isHex := strings.CutPrefix(strings.ToLower(strings.TrimSpace(typed)), "0x")
	base := 10
	if isHex {
		base = 16
	}
	n, err := strconv.ParseUint(digits, base, 16)
	if err != nil || n == 0 {
		return 0, errTag
	}
	return Tag(n), nil
}

// UnmarshalJSON reads a number or a text.
func (t *Tag) UnmarshalJSON(data []byte) (err error) {
	typed := string(data)
	if data[0] == '"' {
		err = json.Unmarshal(data, &typed)
	}
	if err == nil {
		*t, err = ParseTag(typed)
	}
	return err
}

// Schema describes the type for OpenAPI.
func (Tag) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Description: `A number, or a text such as "0x1400".`,
		OneOf:       []*huma.Schema{{Type: huma.TypeInteger, Minimum: new(1.0), Maximum: new(float64(math.MaxUint16))}, {Type: huma.TypeString}},
	}
}

func (o *Order) readTLVs(typed []TLV) *refusal.Refusal {
	if len(typed) > maxTLVs {
		return invalid("tlvs", fmt.Sprintf("give up to %d", maxTLVs))
	}
	var tlvs smpp.TLVs
	for i, t := range typed {
		tlv, refused := t.read()
		if refused == nil && slices.ContainsFunc(typed[:i], func(earlier TLV) bool { return earlier.Tag == t.Tag }) {
			refused = invalid("tag", "an earlier TLV has this tag")
		}
		if refused != nil {
			return refused.In(fmt.Sprintf("tlvs[%d].%s", i, refused.Field))
		}
		tlvs = append(tlvs, tlv)
	}
	o.Message.TLVs, _ = tlvs.AppendBinary(nil) // it fails only for a far longer value
	return nil
}

func (t TLV) read() (smpp.TLV, *refusal.Refusal) {
	octets, err := hex.DecodeString(strings.ReplaceAll(t.Hex, " ", ""))
	tlv := smpp.TLV{Tag: smpp.Tag(t.Tag), Value: append(octets, t.Text...)}
	field := "text"
	if t.Hex != "" {
		field = "hex"
	}
	switch {
	case t.Tag == 0:
		return tlv, invalid("tag", errTag.Error())
	case text.IsContentTag(tlv.Tag):
		return tlv, invalid("tag", "this tag carries the message itself, which the gateway splits as the carrier wants")
	case t.Text != "" && t.Hex != "":
		return tlv, invalid(field, "give either this or text")
	case err != nil:
		return tlv, invalid(field, `write two hexadecimal digits for each octet, as in "0a1b"`)
	case len(tlv.Value) > maxTLVValue:
		return tlv, invalid(field, "it is longer than 1,024 octets")
	}
	return tlv, nil
}
