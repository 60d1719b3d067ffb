package signkey

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"testing"
)

func TestDerivedKeySignsAsItsTokenAndDoesNotHoldIt(t *testing.T) {
	data := []byte("what do ya want for nothing?")
	if got := hex.EncodeToString(Sum("Jefe", data)); got != "effcdf6ae5eb2fa2d27416d5f184df9c259a7c79" { // RFC 2202 §3
		t.Errorf("the signature is %s", got)
	}
	for _, token := range []string{"Jefe", prefix + "a token", strings.Repeat("k", 64), strings.Repeat("k", 65)} {
		key, err := Derive(token)
		if err != nil || !IsDerived(key) || IsDerived(token) || !bytes.Equal(Sum(key, data), Sum(token, data)) {
			t.Errorf("%q gives the key %q, which signs differently: %v", token, key, err)
		}
		states, err := base64.RawURLEncoding.DecodeString(key[len(prefix):])
		for _, pad := range []byte{0, 0x36, 0x5c} {
			if err != nil || bytes.Contains(states, []byte{token[0] ^ pad, token[1] ^ pad, token[2] ^ pad, token[3] ^ pad}) {
				t.Errorf("the key for %q shows it: %v", token, err)
			}
		}
	}
}
