package httpout

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/smpp/text"
)

// vonageKind is Vonage's SMS API. It refuses inside a 200, gives an id for each part, and cannot be asked for a status.
type vonageKind struct{ *config.Connection }

func (vonageKind) abilities() Abilities {
	return Abilities{Binary: true, Flash: true, Classes: true, ProtocolID: true}
}

func (k vonageKind) submit(m *Message) request {
	form := url.Values{
		"api_key": {k.User}, "api_secret": {string(k.Password)}, "from": {m.From.digits()}, "to": {m.To.digits()}, "client-ref": {m.Reference},
	}
	switch {
	case m.Binary:
		form.Set("type", "binary")
		form.Set("body", hex.EncodeToString(m.Data))
	case m.Unicode: // it does not find that out by itself
		form.Set("type", "unicode")
		form.Set("text", m.Text)
	default:
		form.Set("type", "text")
		form.Set("text", m.Text)
	}
	if m.Header != nil {
		form.Set("udh", hex.EncodeToString(m.Header))
	}
	if m.ProtocolID != 0 {
		form.Set("protocol-id", fmt.Sprint(m.ProtocolID))
	}
	if class := m.class(); class != noClass {
		form.Set("message-class", strconv.Itoa(class))
	}
	if ttl := m.validity(20*time.Second, 7*24*time.Hour); ttl > 0 {
		form.Set("ttl", fmt.Sprint(ttl.Milliseconds()))
	}
	if k.CallbackURL != "" {
		form.Set("callback", string(k.CallbackURL))
	}
	return request{method: http.MethodPost, target: "/sms/json", header: http.Header{"Content-Type": {formType}}, body: form.Encode()}
}

func (vonageKind) judge(_ *Message, a *answer) (v verdict) {
	parts := a.all("messages")
	if !a.ok() || parts == nil {
		return verdict{fault: faultOf(a.status), words: cmp.Or(a.get("messages.error-text"), a.get("detail"), a.get("title"))}
	}
	for _, part := range parts {
		switch code, id := part.get("status"), part.get("message-id"); {
		case code == "0" && id != "":
			v.ids = append(v.ids, id)
		case v.fault != noFault:
		case code == "0" || code == "":
			v.fault = unclear
		default:
			v.fault = vonageFault(code)
			v.code = code
			v.words = part.get("error-text")
		}
	}
	return v
}

func vonageFault(status string) fault {
	switch status {
	case "1", "10":
		return throttled
	case "5":
		return unavailable
	case "4", "8", "9", "11", "14", "23", "32": // 23 is about public_url
		return badAccount
	case "2", "12", "15", "29": // 2 is for a missing sender, which another carrier may not need
		return notServed
	case "13": // communication failed
		return unclear
	default:
		return badMessage
	}
}

func (vonageKind) read(f field) notices {
	id := cmp.Or(f.get("messageId"), f.get("message-id"))
	if word := f.get("status"); word != "" {
		// In a receipt, "to" is our sender.
		return notices{statuses: []status{{id: id, handset: f.get("msisdn"), word: word, state: vonageState(word), code: f.get("err-code")}}}
	}
	m := inbound{id: id, from: international(f.get("msisdn")), to: international(f.get("to")), content: text.New(f.text("text"))}
	if data, err := hex.DecodeString(f.get("data")); err == nil && f.get("type") == "binary" {
		m.content = binary(data)
		m.header, _ = hex.DecodeString(f.get("udh")) // the core copes with a broken one
	}
	total, totalErr := strconv.ParseUint(f.get("concat-total"), 10, 8)
	part, partErr := strconv.ParseUint(f.get("concat-part"), 10, 8)
	if totalErr == nil && partErr == nil && len(m.header) == 0 {
		reference := concatReference(f.get("concat-ref"))
		m.header = []byte{6, 8, 4, byte(reference >> 8), byte(reference), byte(total), byte(part)}
	}
	return notices{messages: []inbound{m}}
}

// concatReference makes 16 bits of a reference that is a number as a rule, but not always.
func concatReference(given string) uint16 {
	if n, err := strconv.ParseUint(given, 10, 16); err == nil {
		return uint16(n)
	}
	return uint16(crc32.ChecksumIEEE([]byte(given)))
}

func vonageState(word string) timeline.State {
	switch strings.ToLower(word) {
	case "delivered":
		return timeline.Delivered
	case "failed":
		return timeline.Undeliverable
	case "expired":
		return timeline.Expired
	case "rejected":
		return timeline.Rejected
	case "unknown":
		return timeline.Unknown
	case "accepted":
		return timeline.Accepted
	default:
		return timeline.Enroute
	}
}

// verify does not look at the timestamp. A callback may be retried for days, and one that is repeated changes nothing.
func (k vonageKind) verify(_ *http.Request, _ string, f field) bool {
	if k.SignatureSecret == "" {
		return true
	}
	var signed []byte
	plain := strings.NewReplacer("&", "_", "=", "_")
	for _, each := range slices.SortedStableFunc(slices.Values(f.fields), func(a, b field) int { return cmp.Compare(a.name, b.name) }) {
		if each.name != "sig" {
			signed = fmt.Appendf(signed, "&%s=%s", each.name, plain.Replace(each.value))
		}
	}
	given, err := hex.DecodeString(f.get("sig"))
	return err == nil && hmac.Equal(given, k.signature(signed))
}

func (k vonageKind) signature(signed []byte) []byte {
	method, isHMAC := map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}[k.SignatureMethod]
	if !isHMAC {
		sum := md5.Sum(append(signed, k.SignatureSecret...))
		return sum[:]
	}
	mac := hmac.New(method, []byte(k.SignatureSecret))
	_, _ = mac.Write(signed) // a hash takes any write
	return mac.Sum(nil)
}
