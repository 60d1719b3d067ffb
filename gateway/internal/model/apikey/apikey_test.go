package apikey

import (
	"regexp"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/model/shared"
)

func TestOwnersWithLikeNamesKeepTheirKeysApart(t *testing.T) {
	owners := []Owner{{Name: "a"}, {Name: "a", Operator: true}, {Name: "a/b"}, {Name: "ab"}, {Name: "operator"}}
	documents := new(shared.Documents)
	for _, o := range owners {
		k := Key{Owner: o}
		secret := k.Generate()
		d, err := Collection.Put(k.Path(), k)
		if random := secret[len(prefix)+idLength:]; err != nil || strings.Contains(string(d.Body), random) {
			t.Fatalf("stored %s for %s: %v", d.Body, secret, err)
		}
		documents = documents.With(d)
	}
	for _, o := range owners {
		if removed := RemoveAll(documents, o); len(removed) != 1 {
			t.Errorf("removing the keys of %+v removes %v", o, removed)
		}
	}
}

func TestSecretHasOnlyLettersAndDigits(t *testing.T) {
	var k Key
	if secret := k.Generate(); !regexp.MustCompile(`^smsgw` + k.ID + `[a-z0-9]{26}$`).MatchString(secret) {
		t.Errorf("the secret of the key %s is %s", k.ID, secret)
	}
}

func FuzzOnlyTheSecretItselfMatches(f *testing.F) {
	var k Key
	secret := k.Generate()
	for _, typed := range []string{secret, secret + " ", secret[:len(secret)-1], strings.ToUpper(secret), prefix + k.ID, prefix + k.ID + "a", prefix, ""} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		id, ok := IDOf(typed)
		if matches := ok && id == k.ID && k.Matches(typed); matches != (typed == secret) {
			t.Errorf("%q matches %q: %v", typed, secret, matches)
		}
	})
}
