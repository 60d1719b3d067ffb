package correlate

import (
	"bytes"
	"strings"

	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// maxText is as much of a receipt as is searched for fields.
const maxText = 4 << 10

// fields are the parts of a receipt's text that matter. Its dates do not: they
// carry no zone and are ambiguous, so the time of arrival is recorded instead.
type fields struct {
	id, stat, err string
	wholeLayout   bool // it opens with the id and has the other fields of Appendix B
}

func (d *Dialect) fields(m *smpp.DeliverSM) fields {
	data := m.UserData()
	// Some carriers set the flag without a header. A real one opens with a small length, not a letter.
	if m.ESMClass&smpp.ESMUDH != 0 && len(data) > 0 && data[0] >= 2 && data[0] < ' ' && int(data[0]) < len(data) {
		data = data[1+data[0]:]
	}
	f := d.fieldsOf(narrow(data[:min(len(data), maxText)]))
	if f == (fields{}) && m.ESMClass&(smpp.ESMReceipt|smpp.ESMIntermediate) != 0 && len(data) <= maxText {
		// A carrier that packs its text may pack its receipts too.
		if packed, _, _ := text.Read((*smpp.SubmitSM)(m), text.GSMPacked); packed.Alphabet == text.GSM {
			if unpacked := scan(packed.String()); unpacked.id != "" && unpacked.stat != "" {
				return unpacked
			}
		}
	}
	return f
}

func (d *Dialect) fieldsOf(data []byte) fields {
	line := string(data)
	if d.Pattern != nil {
		if groups := d.Pattern.FindStringSubmatch(line); groups != nil {
			group := func(name string) string {
				if i := d.Pattern.SubexpIndex(name); i >= 0 {
					return strings.TrimSpace(groups[i])
				}
				return ""
			}
			return fields{group("id"), group("stat"), group("err"), true}
		}
	}
	return scan(line)
}

// narrow turns UTF-16 into one octet a character if the octets look like it,
// whatever data_coding says. GSM is not decoded: "_" and "@" in an id would change.
func narrow(data []byte) []byte {
	data = bytes.TrimPrefix(bytes.TrimPrefix(data, []byte{0xFE, 0xFF}), []byte{0xFF, 0xFE})
	for high := range 2 {
		if len(data) < 6 || data[high]|data[high+2]|data[high+4] != 0 || data[1-high] == 0 {
			continue
		}
		narrowed := make([]byte, 0, len(data)/2)
		for ; len(data) >= 2; data = data[2:] {
			if data[high] == 0 {
				narrowed = append(narrowed, data[1-high])
			} else {
				narrowed = append(narrowed, '?')
			}
		}
		return narrowed
	}
	return data
}
