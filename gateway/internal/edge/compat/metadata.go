package compat

import (
	"strings"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/smpp"
)

// MetaGroup returns one group of Kannel's meta-data, which is written ?group?name=value&name=value?group?…
func MetaGroup(metaData, group string) map[string]string {
	values := make(fields)
	pieces := strings.Split(metaData, "?")
	for i := 1; i+1 < len(pieces); i += 2 {
		if strings.EqualFold(pieces[i], group) {
			values.readQuery(pieces[i+1])
		}
	}
	return values
}

// readMetaData ignores names that are not configured, as Kannel does.
func (o *order) readMetaData(metaData string, named []config.NamedTLV) rejection {
	if metaData == "" {
		return ""
	}
	values := fields(MetaGroup(metaData, "smpp"))
	var tlvs smpp.TLVs
	for _, t := range named {
		if value, given := values[t.Name]; given {
			tlv, ok := t.Encode(value)
			tlvs = append(tlvs, tlv)
			if !ok {
				return misformed("Meta-Data")
			}
		}
	}
	override := func(a *timeline.Address, prefix string) {
		for name, field := range map[string]*byte{"_addr_ton": &a.TON, "_addr_npi": &a.NPI} {
			if n := values.number(prefix + name); n == int(byte(n)) {
				*field = byte(n)
			}
		}
	}
	override(&o.Message.From, "source")
	for i := range o.To {
		override(&o.To[i], "dest")
	}
	if !setTLVs(&o.Message, tlvs) {
		return misformed("Meta-Data")
	}
	return ""
}

func setTLVs(m *timeline.Envelope, tlvs smpp.TLVs) bool {
	var err error
	m.TLVs, err = tlvs.AppendBinary(nil)
	return err == nil && len(m.TLVs) <= pdu.MaxTLVs
}
