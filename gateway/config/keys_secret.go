package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/bcrypt"
)

// mask stands for a secret. One that is sent back keeps the secret that it stood for.
const mask = "********"

// maxPassword is all that bcrypt reads.
const maxPassword = 72

func (k *key) isURL() bool { return strings.HasSuffix(k.name, "url") || k.name == "webhook" }

func (k *key) isHashed() bool { return k.Tag.Get("hashed") != "" }

// isOmitted reports whether a leaf is left out where keys are shown. The others must be seen to be there.
func (l leaf) isOmitted() bool { return l.isSecret && !l.isItem && !l.key.isURL() }

func (l leaf) text() string {
	text, _ := l.value.(string)
	return text
}

var (
	urlOrigin = regexp.MustCompile(`^(\w+://)(?:[^/?#]*@)?([^/?#]*)`)
	itemIndex = regexp.MustCompile(`\[\d+\]`)
)

// originOf returns a URL's scheme and host, or "".
func originOf(url string) string {
	if parts := urlOrigin.FindStringSubmatch(strings.TrimSpace(url)); parts != nil {
		return strings.ToLower(parts[1] + parts[2])
	}
	return ""
}

// A maskedValue is a mask and the key that has it, wherever in its list that has since been moved.
type maskedValue struct{ key, mask string }

// masked replaces each secret, and returns what each mask stands for.
func (ks Keys) masked(kind Kind) (Keys, map[maskedValue]any) {
	secrets := make(map[maskedValue]any)
	count := make(map[maskedValue]int)
	return ks.mapLeaves(kind.table(), func(l leaf) any {
		if !l.isSecret {
			return l.value
		}
		m := maskedValue{key: itemIndex.ReplaceAllString(l.path, ""), mask: mask}
		if origin := originOf(l.text()); l.key.isURL() && origin != "" {
			m.mask = origin + "/" + mask
		}
		count[m]++
		if n := count[m]; n > 1 {
			m.mask += "#" + strconv.Itoa(n)
		}
		secrets[m] = l.value
		return m.mask
	}), secrets
}

// Shown returns the keys without their secrets, and which secrets are set. Of a secret URL it keeps the scheme and the host.
func (ks Keys) Shown(kind Kind) (shown Keys, secrets []string) {
	masked, _ := ks.masked(kind)
	shown = masked.mapLeaves(kind.table(), func(l leaf) any {
		if l.isSecret {
			secrets = append(secrets, l.path)
		}
		if l.isOmitted() {
			return nil
		}
		return l.value
	})
	return shown, secrets
}

// Replaced returns normalized keys that replace ks, with those of its secrets that they leave out or give as they were shown.
func (ks Keys) Replaced(kind Kind, by Keys) (Keys, []Fault) {
	ks.eachLeaf(kind, func(l leaf) {
		if l.isOmitted() {
			by = withDefault(by, strings.Split(l.path, "."), mask)
		}
	})
	return ks.unmask(kind, by)
}

// Patched is [Keys.Replaced] for a merge patch (RFC 7396): tables are merged, nil removes a key, and any other value replaces it.
func (ks Keys) Patched(kind Kind, patch Keys) (Keys, []Fault) {
	masked, _ := ks.masked(kind)
	return ks.unmask(kind, masked.patch(patch))
}

// withDefault sets a key that is absent from a table that is present.
func withDefault(table map[string]any, path []string, value any) map[string]any {
	old, present := table[path[0]]
	if inner, isTable := old.(map[string]any); isTable && len(path) > 1 {
		value = withDefault(inner, path[1:], value)
	} else if present || len(path) > 1 {
		return table
	}
	changed := make(map[string]any, len(table)+1)
	maps.Copy(changed, table)
	changed[path[0]] = value
	return changed
}

// unmask puts the secrets of ks in the place of next's masks. Whoever could have a carrier's secret sent elsewhere could read it, so that is refused.
func (ks Keys) unmask(kind Kind, next Keys) (_ Keys, faults []Fault) {
	_, secrets := ks.masked(kind)
	moved := kind == CarrierKind && !slices.Equal(ks.destinations(), next.destinations())
	next = next.mapLeaves(kind.table(), func(l leaf) any {
		switch {
		case l.isSecret && l.value == "":
			return nil
		case !l.isSecret || !strings.Contains(l.text(), mask):
			return l.value
		}
		secret := secrets[maskedValue{key: itemIndex.ReplaceAllString(l.path, ""), mask: l.text()}]
		if secret == nil {
			faults = append(faults, Fault{Key: l.path, Text: l.path + " has stars in place of a secret; give its whole value"})
		} else if moved && !l.key.isURL() {
			faults = append(faults, Fault{Key: l.path, Text: "the stored " + l.path + " is never sent to another address or in another way; give it again with this change"})
		}
		return secret
	})
	return next, faults
}

// destinations returns all that decides who is sent a carrier's secrets, and whether that is over TLS.
func (ks Keys) destinations() (all []string) {
	ks.eachLeaf(CarrierKind, func(l leaf) {
		switch word := strings.ToLower(strings.TrimSpace(l.text())); {
		case l.key.isURL():
			all = append(all, originOf(word))
		case l.key.isAddress, l.path == "tls.server_name", l.path == "kind" && word != "smpp":
			all = append(all, word)
		case hasAny(Template(l.text()).names(), []string{"password", "basic"}): // it could put the password into a message's text
			all = append(all, l.path+" "+l.text())
		}
	})
	if ks["tls"] != nil {
		all = append(all, "over TLS")
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(s string) bool { return s == "" })
}

// HashPasswords returns normalized keys with each login password hashed, which takes some 50 ms for each.
// A password that old has already keeps its hash, so that whoever is logged in with it stays so.
func (ks Keys) HashPasswords(kind Kind, old Keys) (_ Keys, faults []Fault) {
	var known []string
	for _, k := range keysOf(kind.table()) {
		if hash, set := old[k.name].(string); set && k.isHashed() {
			known = append(known, hash)
		}
	}
	hashed := maps.Clone(ks)
	for _, k := range keysOf(kind.table()) {
		password, _ := ks[k.name].(string)
		if !k.isHashed() || password == "" || strings.Contains(password, mask) || anyHash.MatchString(password) {
			continue
		}
		hash, err := hashPassword(password, known)
		if err != nil {
			faults = append(faults, Fault{Key: k.name, Text: fmt.Sprintf("%s %v", k.name, err)})
		}
		hashed[k.name] = hash
	}
	return hashed, faults
}

func hashPassword(password string, known []string) (string, error) {
	if len(password) > maxPassword || strings.Contains(password, "\x00") {
		return "", fmt.Errorf("must have at most %d bytes, and no NUL", maxPassword)
	}
	for _, hash := range known {
		if bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil {
			return hash, nil
		}
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// WithPasswordsOf returns the keys with the login passwords of others.
func (ks Keys) WithPasswordsOf(kind Kind, others Keys) Keys {
	passwords := make(Keys)
	for _, k := range keysOf(kind.table()) {
		if k.isHashed() {
			passwords[k.name] = others[k.name]
		}
	}
	return ks.patch(passwords)
}
