package httpout

import (
	"crypto/subtle"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/config"
)

const (
	// formerKeyLasts is how long a supplier may still call back about what it was sent before a password changed.
	formerKeyLasts = 72 * time.Hour
	maxFormerKeys  = 8
)

// InboundURL returns what is set at a supplier for it to pass on handsets' messages, or "" if it does not call back.
func InboundURL(c *config.Connection) string {
	if kind, asks := newKind(c).(asker); asks && c.CallbackURL != "" {
		return string(c.CallbackURL) + kind.inboundSuffix()
	}
	return string(c.CallbackURL)
}

// A formerKey is the secret that a carrier's address had before its password changed. It is kept only in memory.
type formerKey struct {
	key   config.Secret
	until time.Time
}

// keepFormerKeys lets the addresses that old gave out work for a while. An operator who sets callback_secret ends them all.
func (s *supplier) keepFormerKeys(old *supplier) {
	if s.CallbackSecret != "" || s.CallbackKey == "" || old.CallbackKey == "" {
		return
	}
	s.formerKeys = old.formerKeys
	if old.CallbackKey != s.CallbackKey {
		latest := old.formerKeys[max(len(old.formerKeys)+1-maxFormerKeys, 0):]
		s.formerKeys = append(slices.Clip(latest), formerKey{key: old.CallbackKey, until: time.Now().Add(formerKeyLasts)})
		s.log.Warn("the carrier's address for callbacks has changed with its login; for inbound messages, give the supplier the one that smsgw callbacks shows")
	}
}

// ownsKey reports whether the end of a callback's address is right.
func (s *supplier) ownsKey(given string) bool {
	is := func(key config.Secret) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(key)) == 1 }
	return is(s.CallbackKey) || slices.ContainsFunc(s.formerKeys, func(former formerKey) bool { return is(former.key) && time.Now().Before(former.until) })
}
