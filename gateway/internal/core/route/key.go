package route

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
)

// A rule's key is stored with each message, and names the message's queue. It has three hashes in base64:
//
//   - The version covers the route's conditions and those of every route before it. So it stays
//     the same exactly as long as no queued message can match another route.
//   - The route's own conditions, and its name if it has one, are its identity, which outlasts an edit.
//     Two routes may share one by chance. That costs only needless moves, since each message is matched again.
//
// A key from the first release has only the version. [Rule.KeyApart] adds to a key.
const (
	versionLength  = 8
	identityLength = 4

	namedPrefix = "@" // and a carrier's name
	nonePrefix  = "-" // and the version of the last route
)

type (
	version  [versionLength]byte
	identity [identityLength]byte
)

// keys lead to the positions of rules. They hold no pointers, so that many routes cost the garbage collector little.
type keys struct {
	versions          map[version]int32
	names, conditions map[identity]int32
}

// assignKeys gives each rule its key. The last rule is the one for messages that no route takes.
func assignKeys(rules []Rule) keys {
	last := len(rules) - 1
	k := keys{versions: make(map[version]int32, last), names: make(map[identity]int32), conditions: make(map[identity]int32, last)}
	chain := sha256.New()
	var text, key []byte
	for i := range rules[:last] {
		r := &rules[i]
		text = fmt.Appendf(text[:0], "%q %q %v\n", r.Prefixes, r.Accounts, r.Senders)
		chain.Write(text)
		key = appendHash(key[:0], chain.Sum(nil), versionLength)
		k.versions[version(key)] = int32(i)
		key = appendIdentity(key, text, k.conditions, i)
		if r.Name != "" {
			key = appendIdentity(key, []byte(r.Name), k.names, i)
		}
		r.Key = string(key)
	}
	rules[last].Key = string(appendHash([]byte(nonePrefix), chain.Sum(nil), versionLength))
	return k
}

func appendHash(key, sum []byte, length int) []byte {
	return base64.RawURLEncoding.AppendEncode(key, sum[:base64.RawURLEncoding.DecodedLen(length)])
}

// appendIdentity also lists the position under that identity, unless an earlier rule has it.
func appendIdentity(key, text []byte, positions map[identity]int32, position int) []byte {
	sum := sha256.Sum256(text)
	key = appendHash(key, sum[:], identityLength)
	id := identity(key[len(key)-identityLength:])
	if _, taken := positions[id]; !taken {
		positions[id] = int32(position)
	}
	return key
}

// find returns the rule with a key's version or, failing that, with its name or its conditions.
func (k keys) find(key string) (position int32, current, found bool) {
	if len(key) < versionLength {
		return 0, false, false
	}
	if position, found = k.versions[version([]byte(key[:versionLength]))]; found {
		return position, true, true
	}
	identities := []byte(key[versionLength:])
	if len(identities) == 2*identityLength {
		position, found = k.names[identity(identities[identityLength:])]
	}
	if !found && len(identities) >= identityLength {
		position, found = k.conditions[identity(identities)]
	}
	return position, false, found
}
