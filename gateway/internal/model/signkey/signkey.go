// Package signkey lets the gateway sign with a password that it does not keep.
//
// Twilio's callbacks are signed by HMAC-SHA1, with the token that also logs in. An HMAC needs
// only the two states that its hash is in after the padded key (RFC 2104 §4). Those make the same
// signatures, but do not log in, and tell no more of the token than any signed callback does.
package signkey

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding"
	"encoding/base64"
	"hash"
	"strings"
)

const prefix = "$hmac-sha1$"

// Derive returns the key that signs as a token does.
func Derive(token string) (string, error) {
	padded := []byte(token)
	if len(padded) > sha1.BlockSize {
		sum := sha1.Sum(padded)
		padded = sum[:]
	}
	var states []byte
	for _, pad := range [...]byte{0x36, 0x5c} {
		var block [sha1.BlockSize]byte
		copy(block[:], padded)
		for i := range block {
			block[i] ^= pad
		}
		h := sha1.New()
		h.Write(block[:])
		state, err := h.(encoding.BinaryMarshaler).MarshalBinary()
		if err != nil {
			return "", err
		}
		states = append(states, state...)
	}
	return prefix + base64.RawURLEncoding.EncodeToString(states), nil
}

// IsDerived reports whether a key is one from [Derive], and not a token.
func IsDerived(key string) bool {
	_, _, derived := restore(key)
	return derived
}

func restore(key string) (inner, outer hash.Hash, ok bool) {
	encoded, found := strings.CutPrefix(key, prefix)
	if !found {
		return nil, nil, false
	}
	states, err := base64.RawURLEncoding.DecodeString(encoded)
	inner = sha1.New()
	outer = sha1.New()
	ok = err == nil &&
		inner.(encoding.BinaryUnmarshaler).UnmarshalBinary(states[:len(states)/2]) == nil &&
		outer.(encoding.BinaryUnmarshaler).UnmarshalBinary(states[len(states)/2:]) == nil
	return inner, outer, ok
}

// Sum returns the HMAC-SHA1 of data. The key is a token, or was derived from one.
func Sum(key string, data []byte) []byte {
	inner, outer, derived := restore(key)
	if !derived {
		mac := hmac.New(sha1.New, []byte(key))
		mac.Write(data)
		return mac.Sum(nil)
	}
	inner.Write(data)
	outer.Write(inner.Sum(nil))
	return outer.Sum(nil)
}
