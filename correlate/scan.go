package correlate

import (
	"cmp"
	"strings"
)

type key byte

// The keys of Appendix B, and what vendors write in their place.
const (
	keyNone key = iota
	keyID
	keyStat
	keyErr
	keyVendorID
	keyVendorStat
	keyVendorErr
	keyText
	keyDate
	keyOther
)

// scan reads "key:value" pairs in any order and case. The first of each key
// wins, and a standard key beats a vendor's. The excerpt after "text:" is the
// sender's own and may hold anything, so what follows it counts only if it
// supplies an id or a state that was still missing.
func scan(line string) fields {
	line = strings.TrimLeft(line, separators)
	f, dated, excerpt := pairs(line, true)
	if (f.id == "" || f.stat == "") && excerpt != "" {
		rest, restDated, _ := pairs(excerpt, false)
		if (f.id == "" && rest.id != "") || (f.stat == "" && rest.stat != "") {
			f = fields{id: cmp.Or(f.id, rest.id), stat: cmp.Or(f.stat, rest.stat), err: cmp.Or(f.err, rest.err)}
			dated = dated || restDated
		}
	}
	opening, _ := keyAt(line, 0)
	f.wholeLayout = (opening == keyID || opening == keyVendorID) && f.id != "" && f.stat != "" && dated
	return f
}

// pairs reads the fields of a line. With untilText it stops at the excerpt, and returns it.
func pairs(line string, untilText bool) (f fields, dated bool, excerpt string) {
	var seen [keyOther + 1]bool
	var values [keyVendorErr + 1]string
	for at := 0; at < len(line); {
		if !isKeyByte(line[at]) {
			at++
			continue
		}
		var k key
		k, at = keyAt(line, at)
		if k == keyText && untilText {
			if !seen[keyID] || !seen[keyStat] { // one that was given empty is not missing
				excerpt = line[at:]
			}
			break
		}
		if k != keyNone && k <= keyVendorErr && !seen[k] {
			values[k], at = valueAt(line, at, k == keyStat || k == keyVendorStat)
		}
		seen[k] = true
	}
	return fields{
		id:   cmp.Or(values[keyID], values[keyVendorID]),
		stat: cmp.Or(values[keyStat], values[keyVendorStat]),
		err:  cmp.Or(values[keyErr], values[keyVendorErr]),
	}, seen[keyDate], excerpt
}

const (
	blanks      = " \t\r\n\x00"
	punctuation = ",;|&\"'{}"
	separators  = blanks + punctuation
)

func isOneOf(set string, b byte) bool { return strings.IndexByte(set, b) >= 0 }

// Letters and digits are most of a receipt, and are told from these sets without a search.
func isBlank(b byte) bool       { return b <= ' ' && isOneOf(blanks, b) }
func isPunctuation(b byte) bool { return (b < '0' || b == ';' || b > 'z') && isOneOf(punctuation, b) }
func isPadding(b byte) bool     { return b == ' ' || b == '\t' || b == '"' || b == '\'' }

func isLetter(b byte) bool  { return b|0x20 >= 'a' && b|0x20 <= 'z' }
func isKeyByte(b byte) bool { return isLetter(b) || b == '_' || b == '-' }

// hasPrefixFold takes a prefix whose second octet is a small letter, and tries that first.
func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && s[1]|0x20 == prefix[1] && strings.EqualFold(s[:len(prefix)], prefix)
}

// keyAt reads the word at line[at]. It returns the key that the word is, if a
// colon or an equals sign follows, and where to go on.
func keyAt(line string, at int) (key, int) {
	end := at
	for end < len(line) && isKeyByte(line[end]) {
		end++
	}
	if end == at {
		return keyNone, at + 1
	}
	if hasPrefixFold(line[at:], "err") && hasPrefixFold(line[end:], " code") {
		end += len(" code")
	}
	colon := end
	for colon < len(line) && isPadding(line[colon]) {
		colon++
	}
	if colon == len(line) || (line[colon] != ':' && line[colon] != '=') {
		return keyNone, end
	}
	var folded [16]byte
	word := folded[:0]
	for i := at; i < end && len(word) < len(folded); i++ {
		if isLetter(line[i]) {
			word = append(word, line[i]|0x20)
		}
	}
	return keyNamed(word), colon + 1
}

func keyNamed(word []byte) key {
	switch string(word) {
	case "id":
		return keyID
	case "stat":
		return keyStat
	case "err":
		return keyErr
	case "msgid", "messageid":
		return keyVendorID
	case "status", "state", "dlrstatus", "deliverystatus", "messagestate":
		return keyVendorStat
	case "error", "errcode", "errorcode":
		return keyVendorErr
	case "text", "txt":
		return keyText
	case "date", "submitdate", "donedate":
		return keyDate
	}
	return keyOther
}

// valueAt reads the value at line[at]: one word or, with phrase, the words up to
// the next key. An empty value must not swallow the key that follows it.
func valueAt(line string, at int, phrase bool) (string, int) {
	start := at
	for start < len(line) && isPadding(line[start]) {
		start++
	}
	if start > at && isKey(line, start) {
		return "", at
	}
	end := wordEnd(line, start)
	for phrase && end+1 < len(line) && line[end] == ' ' && isKeyByte(line[end+1]) && !isKey(line, end+1) {
		end = wordEnd(line, end+1)
	}
	return line[start:end], end
}

// wordEnd returns the end of the word at line[start]. Ids hold all kinds of
// punctuation, so that ends a word only if a blank, a key or nothing comes next.
func wordEnd(line string, start int) int {
	end := start
	for end < len(line) && line[end]-'0' <= 9 {
		end++
	}
	for end < len(line) && !isBlank(line[end]) && !glued(line[end:]) {
		next := end
		for next < len(line) && isPunctuation(line[next]) {
			next++
		}
		switch {
		case line[end] == '}' && line[start] == '{':
			return end + 1
		case next == end:
			end++
		case next == len(line) || isBlank(line[next]) || isKey(line, next):
			return end
		default:
			end = next
		}
	}
	return end
}

func isKey(line string, at int) bool {
	k, _ := keyAt(line, at)
	return k != keyNone || (at < len(line) && glued(line[at:]))
}

// glued reports whether line opens with a standard key. Some carriers leave out the spaces between fields.
func glued(line string) bool {
	if first := line[0] | 0x20; first != 's' && first != 'd' && first != 'e' && first != 't' {
		return false
	}
	for _, k := range [...]string{"sub:", "dlvrd:", "submit date:", "submitdate:", "done date:", "donedate:", "stat:", "err:", "text:"} {
		if hasPrefixFold(line, k) {
			return true
		}
	}
	return false
}
