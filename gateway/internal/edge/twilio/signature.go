package twilio

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// SignatureHeader holds the signature of a callback.
const SignatureHeader = "X-Twilio-Signature"

// Sign returns the signature of a request to an address, with the fields of its body. A GET has none.
func Sign(token, address string, form url.Values) string {
	address, _, _ = strings.Cut(address, "#")
	signed := append(make([]byte, 0, 512), address...)
	for _, name := range slices.Sorted(maps.Keys(form)) {
		values := form[name]
		if len(values) > 1 {
			values = slices.Compact(slices.Sorted(slices.Values(values)))
		}
		for _, value := range values {
			signed = append(signed, name...)
			signed = append(signed, value...)
		}
	}
	mac := hmac.New(sha1.New, []byte(token))
	mac.Write(signed)
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// Verify reports whether a signature is that of a request. Twilio does not always sign the port
// as it was given, so the address is tried both with and without one, as its SDKs do.
func Verify(token, address string, form url.Values, signature string) bool {
	signs := func(address string) bool { return hmac.Equal([]byte(Sign(token, address, form)), []byte(signature)) }
	return signs(address) || signs(togglePort(address))
}

// togglePort takes the port out of an address, or puts in the usual one. It leaves the rest byte for byte.
func togglePort(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	host := u.Host + ":80"
	if port := u.Port(); port != "" {
		host = strings.TrimSuffix(u.Host, ":"+port)
	} else if u.Scheme == "https" {
		host = u.Host + ":443"
	}
	return strings.Replace(address, u.Host, host, 1)
}
