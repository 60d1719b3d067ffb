package correlate

import (
	"bytes"
	"strings"
)

// maxText is as much of a receipt as is searched for fields.
const maxText = 4 << 10

// fields are the parts of a receipt's text that matter. Its dates do not: they
// carry no zone and are ambiguous, so the time of arrival is recorded instead.
type fields struct {
	id, stat, err string
	wholeLayout   bool // it opens with the id and has the other fields of Appendix B
}

func (d *Dialect) fields(data []byte) fields {
	text := string(narrow(data[:min(len(data), maxText)]))
	if d.Pattern != nil {
		if groups := d.Pattern.FindStringSubmatch(text); groups != nil {
			group := func(name string) string {
				if i := d.Pattern.SubexpIndex(name); i >= 0 {
					return strings.TrimSpace(groups[i])
				}
				return ""
			}
			return fields{group("id"), group("stat"), group("err"), true}
		}
	}
	return scan(text)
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

type key byte

const (
	keyNone key = iota
	keyID
	keyStat
	keyErr
	keyText
	keyDate
	keyOther
)

// scan reads "key:value" pairs in any order and case. The first of each key
// wins. The excerpt after "text:" is the sender's own and may hold anything, so
// it is searched only for an id or a state that is still missing.
func scan(text string) (f fields) {
	var seen [keyOther + 1]bool
	opensWithID := false
	text = strings.TrimLeft(text, separators)
	for at := 0; at < len(text); {
		k, next := keyAt(text, at)
		if k == keyNone {
			at = next
			continue
		}
		if k == keyText && f.id != "" && f.stat != "" {
			break
		}
		opensWithID = opensWithID || (k == keyID && at == 0)
		first := !seen[k]
		seen[k], at = true, next
		switch {
		case !first:
		case k == keyID:
			f.id, at = valueAt(text, at, false)
		case k == keyStat:
			f.stat, at = valueAt(text, at, true)
		case k == keyErr && !seen[keyText]:
			f.err, at = valueAt(text, at, false)
		}
	}
	f.wholeLayout = opensWithID && f.id != "" && f.stat != "" && seen[keyDate]
	return f
}

const separators = " \t\r\n\x00,;|&\"'{}"

func isSeparator(b byte) bool { return strings.IndexByte(separators, b) >= 0 }

func isKeyByte(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' || b == '_' || b == '-' }

// keyAt reads the word at text[at]. It returns the key that the word is, if a
// colon or an equals sign follows, and where to go on.
func keyAt(text string, at int) (key, int) {
	end := at
	for end < len(text) && isKeyByte(text[end]) {
		end++
	}
	if end == at {
		return keyNone, at + 1
	}
	colon := end
	for colon < len(text) && (text[colon] == ' ' || text[colon] == '"') {
		colon++
	}
	if colon == len(text) || (text[colon] != ':' && text[colon] != '=') {
		return keyNone, end
	}
	var folded [16]byte
	word := folded[:0]
	for i := at; i < end && len(word) < len(folded); i++ {
		if text[i] != '_' && text[i] != '-' {
			word = append(word, text[i]|0x20)
		}
	}
	switch string(word) {
	case "id", "msgid", "messageid":
		return keyID, colon + 1
	case "stat", "status", "state":
		return keyStat, colon + 1
	case "err", "error", "errcode", "errorcode":
		return keyErr, colon + 1
	case "text", "txt":
		return keyText, colon + 1
	case "date", "submitdate", "donedate":
		return keyDate, colon + 1
	}
	return keyOther, colon + 1
}

// valueAt reads the value at text[at]: one word or, with phrase, the words up to
// the next key. An empty value must not swallow the key that follows it.
func valueAt(text string, at int, phrase bool) (string, int) {
	start := at
	for start < len(text) && strings.IndexByte(" \t\"'", text[start]) >= 0 {
		start++
	}
	if start > at && isKey(text, start) {
		return "", at
	}
	end := start
	for {
		for end < len(text) && !isSeparator(text[end]) && !glued(text[end:]) {
			end++
		}
		if !phrase || end+1 >= len(text) || text[end] != ' ' || !isKeyByte(text[end+1]) || isKey(text, end+1) {
			return text[start:end], end
		}
		end++
	}
}

func isKey(text string, at int) bool {
	k, _ := keyAt(text, at)
	return k != keyNone || (at < len(text) && glued(text[at:]))
}

// glued reports whether text opens with a standard key. Some carriers leave out the spaces between fields.
func glued(text string) bool {
	if c := text[0] | 0x20; c != 's' && c != 'd' && c != 'e' && c != 't' {
		return false
	}
	for _, k := range [...]string{"sub:", "dlvrd:", "submit date:", "done date:", "stat:", "err:", "text:"} {
		if len(text) >= len(k) && strings.EqualFold(text[:len(k)], k) {
			return true
		}
	}
	return false
}
