package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/compat"
	"github.com/smsgw/smsgw/smpp"
)

// unset is how Kannel shows a number that has no value.
const unset = -1

// codes are the values of Kannel's escape codes for one call.
type codes struct {
	handset, own, text, udh                   string
	id, carrier, carrierID, name              string
	account, binfo, metaData, dlrURL          string
	event, coding, class, waiting, dataCoding int
	at                                        time.Time
	validity, deferred                        string // minutes left, if there is such a time
}

// Kannel leaves these characters as they are.
var unreserved = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

func escape(s string) string { return unreserved.Replace(url.QueryEscape(s)) }

var escapeCode = regexp.MustCompile(`%#[^#]*#[^#]*#|%.`)

// fill replaces a template's codes, and passes each value through encode.
func (c *codes) fill(template string, encode func(string) string) string {
	// Only ASCII separates words, since the text may be UTF-16 or binary.
	words := strings.FieldsFunc(c.text, func(r rune) bool { return r == ' ' || (r >= '\t' && r <= '\r') })
	rest := words[min(len(words), 1):]
	return escapeCode.ReplaceAllStringFunc(template, func(code string) string {
		switch letter := code[1]; {
		case letter == '%':
			return "%"
		case letter == '#' && len(code) > len("%#"):
			names := strings.Split(code, "#")
			return encode(compat.MetaGroup(c.metaData, names[1])[names[2]])
		case letter == 't':
			return c.at.Format(time.DateOnly) + encode(" ") + c.at.Format(time.TimeOnly)
		case letter == 'a':
			return encode(strings.Join(words, " "))
		case letter == 'r':
			return encode(strings.Join(rest, " "))
		case letter == 'k':
			return encode(strings.Join(words[:min(len(words), 1)], ""))
		case letter == 's' || letter == 'S':
			var word string
			if len(rest) > 0 {
				word, rest = rest[0], rest[1:]
			}
			if letter == 'S' { // Kannel leaves it unescaped, which lets a handset add parameters
				word = strings.ReplaceAll(word, "*", "~")
			}
			return encode(word)
		}
		if value, ok := c.value(code[1]); ok {
			return encode(value)
		}
		return code
	})
}

func (c *codes) value(letter byte) (string, bool) {
	international := func(number string) string {
		if rest, ok := strings.CutPrefix(number, "00"); ok {
			return "+" + rest
		}
		return number
	}
	value, ok := map[byte]string{
		'A': c.text, 'b': c.text, 'e': fmt.Sprintf("%X", c.text), 'u': c.udh, 'B': c.binfo, 'D': c.metaData, 'R': c.dlrURL,
		'p': c.handset, 'P': c.own, 'q': international(c.handset), 'Q': international(c.own),
		'F': c.carrierID, 'i': c.carrier, 'I': c.id, 'n': c.name, 'o': c.account, 'f': "",
		'd': strconv.Itoa(c.event), 'm': strconv.Itoa(c.class), 'M': strconv.Itoa(c.waiting), 'O': fmt.Sprintf("%02d", c.dataCoding),
		'c': strconv.Itoa(c.coding), 'C': [...]string{"UTF-8", "8-BIT", "UTF-16BE"}[max(c.coding, 0)],
		'T': strconv.FormatInt(c.at.Unix(), 10), 'v': c.validity, 'V': c.deferred,
	}[letter]
	return value, ok
}

var percent = regexp.MustCompile(`%([[:xdigit:]]{2})?`)

// request makes a call to a template. What package url cannot take of it is escaped.
func (c *codes) request(ctx context.Context, method, template string, body io.Reader) (*http.Request, error) {
	if template == "" {
		return nil, errors.New("the account no longer has a dlr_url")
	}
	filled, _, _ := strings.Cut(c.fill(template, escape), "#") // a fragment is not sent, and must not spoil the call
	path, query, hasQuery := strings.Cut(strings.ReplaceAll(filled, " ", "%20"), "?")
	target := percent.ReplaceAllStringFunc(escapeStrays(path), func(found string) string { return "%" + cmp.Or(found[1:], "25") })
	if hasQuery {
		target += "?" + query
	}
	return http.NewRequestWithContext(ctx, method, target, body)
}

// escapeStrays escapes what a path may not hold. With any of it, package url would
// decode the whole path and encode it anew, and a value's "/" would become a real one.
func escapeStrays(path string) string {
	var escaped []byte
	for _, b := range []byte(path) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}

// metaData writes the optional parameters that have names as Kannel's smpp group, after any pairs that are given.
func metaData(pairs string, stored []byte, named []config.NamedTLV) string {
	tlvs := smpp.DecodeTLVs(stored)
	for _, t := range named {
		if value, ok := tlvs.Get(smpp.Tag(t.Tag)); ok {
			pairs += escape(t.Name) + "=" + escape(t.Decode(value)) + "&"
		}
	}
	return "?smpp?" + pairs
}
