package twilio

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/model/signkey"
)

// SignatureHeader holds the signature of a callback.
const SignatureHeader = "X-Twilio-Signature"

// Sign returns the signature of a request to an address, with the fields of its body. A GET has none.
func Sign(token, address string, form url.Values) string {
	return base64.StdEncoding.EncodeToString(signkey.Sum(token, signedText(address, form)))
}

// sign256 is the signature of an account that has chosen a shared key of its own, with SHA-256.
func sign256(key, address string, form url.Values) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write(signedText(address, form))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// signedText leaves out what the receiver cannot see of the address: its fragment, user and password.
func signedText(address string, form url.Values) []byte {
	address, _, _ = strings.Cut(address, "#")
	address = withoutUser(address)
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
	return signed
}

func withoutUser(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	authority := rest
	if end := strings.IndexAny(rest, "/?"); end >= 0 {
		authority = rest[:end]
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return address
}

// WithQuery returns the address of a GET that carries a form, which is then signed as part of the address.
func WithQuery(address string, form url.Values) string {
	address, _, _ = strings.Cut(address, "#")
	if strings.Contains(address, "?") {
		return address + "&" + form.Encode()
	}
	return address + "?" + form.Encode()
}

// Verify reports whether a signature is that of a request. Twilio does not always sign the port
// as it was given, so the address is tried both with and without one, as its SDKs do.
func Verify(token, address string, form url.Values, signature string) bool {
	sign := Sign
	if len(signature) == base64.StdEncoding.EncodedLen(sha256.Size) {
		sign = sign256
	}
	signs := func(address string) bool { return hmac.Equal([]byte(sign(token, address, form)), []byte(signature)) }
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
