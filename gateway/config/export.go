package config

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// notExported stands for a secret in an export. The file loads all the same, with a warning.
const notExported = mask + " not exported"

// maxExportHashes is how many of the file's plain passwords an export hashes, since each takes some 50 ms. The rest are not exported.
const maxExportHashes = 50

// TOML returns normalized keys as a table of the file.
func (ks Keys) TOML(kind Kind, name string) string {
	var w tomlWriter
	w.line("", "[["+string(kind)+"]]")
	w.table(kind.table(), string(kind), "", ks.patch(Keys{"name": name}))
	return w.text.String()
}

// Export returns the file as TOML, with other tables in place of those of each kind. Login passwords are hashed, and no other secret is there.
func (s *Source) Export(tables map[Kind][]Keys) (string, error) {
	if s == nil {
		return "", errors.New("the configuration did not come from a file")
	}
	keys, err := s.keys()
	if err != nil {
		return "", err
	}
	lists := make(Keys)
	for _, kind := range Kinds() {
		var list []any
		for _, table := range tables[kind] {
			list = append(list, map[string]any(table))
		}
		if list != nil {
			lists[string(kind)] = list
		} else {
			lists[string(kind)] = nil
		}
	}
	root := reflect.TypeFor[Config]()
	hashes := 0
	keys = keys.patch(lists).mapLeaves(root, func(l leaf) any {
		if l.isSecret && l.key.isHashed() && !Secret(l.text()).IsHash() && hashes < maxExportHashes {
			hashes++
			if hash, err := hashPassword(l.text(), nil); err == nil { // one that is too long for bcrypt is left out like the rest
				return hash
			}
		}
		return exported(l)
	})
	var w tomlWriter
	w.table(root, "", "", keys)
	return w.text.String(), nil
}

var userInURL = regexp.MustCompile(`^(\w+://)[^/?#]*@`)

func exported(l leaf) any {
	switch origin := originOf(l.text()); {
	case !l.isSecret && origin != "":
		return userInURL.ReplaceAllString(l.text(), "$1")
	case !l.isSecret || l.value == "" || (l.key.isHashed() && Secret(l.text()).IsHash()):
		return l.value
	case l.key.isURL() && origin != "":
		return origin + "/" + mask
	default:
		return notExported
	}
}

// checkExported warns of a secret that an export has left out. What stands for it is known to all, so a random one takes its place.
func (l *loader) checkExported(k *key, secret reflect.Value, at place) {
	text := secret.String()
	if text != notExported && !strings.HasSuffix(text, "/"+mask) {
		return
	}
	l.unchecked = append(l.unchecked, l.describe(at, fmt.Sprintf("%s was left out of this export; put the real one in its place", k.name)))
	if text == notExported {
		random := make([]byte, 24)
		_, _ = rand.Read(random) // it never fails
		secret.SetString(hex.EncodeToString(random))
	}
}
