package compat

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

type customTLV struct{ tag, kind, value string }

var tlvKinds = map[string]config.NamedTLV{
	"Int1": {Type: "integer", Length: 1}, "Int2": {Type: "integer", Length: 2},
	"Int4": {Type: "integer", Length: 4}, "Int8": {Type: "integer", Length: 8},
	"COctetString": {Type: "nulterminated", Length: pdu.MaxTLVs}, "OctetString": {Length: pdu.MaxTLVs}, "": {Length: pdu.MaxTLVs},
}

// customTLVs reads Jasmin's custom_tlvs. One without a type takes that of its tag in the configuration, or is text.
func customTLVs(typed string, named []config.NamedTLV) (tlvs smpp.TLVs, ok bool) {
	if typed == "" {
		return nil, true
	}
	entries, ok := splitTLVs([]byte(typed))
	for _, entry := range entries {
		tag, err := strconv.ParseUint(strings.TrimSpace(entry.tag), 0, 16)
		form, known := tlvKinds[strings.TrimSpace(entry.kind)]
		if i := slices.IndexFunc(named, func(t config.NamedTLV) bool { return t.Tag == int(tag) }); entry.kind == "" && i >= 0 {
			form = named[i]
		}
		form.Tag = int(tag)
		tlv, fits := form.Encode(entry.value)
		if err != nil || !known || !fits || text.IsContentTag(tlv.Tag) {
			return nil, false
		}
		tlvs = append(tlvs, tlv)
	}
	return tlvs, ok
}

// splitTLVs takes {"tag:type": value}, [[tag, length, type, value]] or [{"tag": …, "type": …, "value": …}].
func splitTLVs(typed []byte) (entries []customTLV, ok bool) {
	var byTag map[string]json.RawMessage
	var tuples [][]json.RawMessage
	var objects []struct{ Tag, Type, Value json.RawMessage }
	switch {
	case json.Unmarshal(typed, &byTag) == nil:
		for _, key := range slices.Sorted(maps.Keys(byTag)) {
			tag, kind, _ := strings.Cut(key, ":")
			entries = append(entries, customTLV{tag, kind, scalar(byTag[key])})
		}
	case json.Unmarshal(typed, &tuples) == nil:
		for _, t := range tuples {
			if len(t) != 4 {
				return nil, false
			}
			entries = append(entries, customTLV{scalar(t[0]), scalar(t[2]), scalar(t[3])})
		}
	case json.Unmarshal(typed, &objects) == nil:
		for _, o := range objects {
			entries = append(entries, customTLV{scalar(o.Tag), scalar(o.Type), scalar(o.Value)})
		}
	default:
		return nil, false
	}
	return entries, true
}
