package httpsim

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/twilio"
	"github.com/smsgw/smsgw/smpp/text"
)

func (v vonage) status(m *Message, part int, state State) (callback, bool) {
	fields := url.Values{
		"messageId": {m.IDs[part]}, "msisdn": {m.To}, "to": {m.From}, "network-code": {vonageNetwork}, "price": {vonagePrice},
		"status":   {[...]string{Delivered: "delivered", Undeliverable: "failed", Expired: "expired", Rejected: "rejected", Pending: "accepted"}[state]},
		"err-code": {[...]string{Delivered: "0", Undeliverable: "3", Expired: "2", Rejected: "6", Pending: "0"}[state]},
		"scts":     {time.Now().UTC().Format("0601021504")},
	}
	if m.Reference != "" {
		fields.Set("client-ref", m.Reference)
	}
	return v.callback(m.CallbackURL, m, fields), true
}

// inbound gives each part of a long message by itself.
func (v vonage) inbound(address string, m *Message) (callbacks []callback) {
	parts, err := text.New(m.Text).Split(text.UDH8)
	if err != nil {
		return nil // no handset can send it
	}
	keyword, _, _ := strings.Cut(m.Text, " ")
	reference := strconv.FormatUint(v.serial.Add(1)%256, 10)
	for i, part := range parts {
		fields := url.Values{
			"messageId": {v.newPartID()}, "msisdn": {m.From}, "to": {m.To},
			"text": {part.String()}, "type": {"text"}, "keyword": {strings.ToUpper(keyword)},
		}
		if m.Unicode {
			fields.Set("type", "unicode")
		}
		if len(parts) > 1 {
			fields.Set("concat", "true")
			fields.Set("concat-ref", reference)
			fields.Set("concat-total", strconv.Itoa(len(parts)))
			fields.Set("concat-part", strconv.Itoa(i+1))
		}
		callbacks = append(callbacks, v.callback(address, m, fields))
	}
	return callbacks
}

func (v vonage) callback(address string, m *Message, fields url.Values) callback {
	now := time.Now().UTC()
	fields.Set("api-key", m.user)
	fields.Set("message-timestamp", now.Format(time.DateTime))
	if secret := v.options.SignatureSecret; secret != "" {
		fields.Set("timestamp", strconv.FormatInt(now.Unix(), 10))
		fields.Set("nonce", v.newUUID())
		fields.Set("sig", vonageSignature(secret, v.options.SignatureMethod, fields))
	}
	c := callback{url: address, acknowledges: func(status int) bool { return status == http.StatusOK || status == http.StatusNoContent }}
	switch v.options.CallbackFormat {
	case "form":
		c.contentType = formType
		c.body = fields.Encode()
	case "json":
		object := make(map[string]string, len(fields))
		for name := range fields {
			object[name] = fields.Get(name)
		}
		c.contentType = jsonType
		c.body = toJSON(object)
	default:
		c.url = twilio.WithQuery(address, fields)
	}
	return c
}

func vonageSignature(secret, method string, fields url.Values) string {
	var signed []byte
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := strings.ReplaceAll(strings.ReplaceAll(fields.Get(name), "&", "_"), "=", "_")
		signed = append(signed, "&"+name+"="+value...)
	}
	if newHash := vonageHash(method); newHash != nil {
		mac := hmac.New(newHash, []byte(secret))
		mac.Write(signed)
		return strings.ToUpper(hex.EncodeToString(mac.Sum(nil)))
	}
	sum := md5.Sum(append(signed, secret...))
	return hex.EncodeToString(sum[:])
}

// vonageHash returns the hash of a method that is an HMAC, or nil.
func vonageHash(method string) func() hash.Hash {
	switch method {
	case "md5":
		return md5.New
	case "sha1":
		return sha1.New
	case "sha256":
		return sha256.New
	case "sha512":
		return sha512.New
	}
	return nil
}
