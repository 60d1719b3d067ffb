package objects_test

import (
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
)

func TestKeysOutlastAChangeButNeitherARemovalNorANewcomer(t *testing.T) {
	for _, kind := range []config.Kind{account, config.OperatorKind} {
		g, owner := start(t, ""), apikey.Owner{Name: "x", Operator: kind != account}
		addKey := func() {
			k := apikey.Key{Owner: owner}
			k.Generate()
			document, err := apikey.Collection.Put(k.Path(), k)
			must(t, err)
			g.documents = g.documents.With(document)
		}
		addKey()
		g.put(kind, "x", login)
		expect(t, len(owner.Paths(g.documents)), "0")
		addKey()
		g.put(kind, "x", `{"password": "y"}`)
		expect(t, len(owner.Paths(g.documents)), "1")
		must(t, g.remove(kind, "x"))
		expect(t, len(owner.Paths(g.documents)), "0")
	}
}

func TestOverlapKeepsTheReplacedPasswordEvenIfItIsRepeated(t *testing.T) {
	g := start(t, "")
	passwords := func() string {
		a := g.set.Config.Accounts[1]
		return string(a.Password + "," + a.PreviousPassword + ".")
	}
	g.put(account, "x", `{"password": "old"}`)
	for range 2 {
		must(t, g.change(objects.Change{ID: id(account, "x"), Patch: true, Overlap: true}, `{"password": "new"}`))
		expect(t, passwords(), "new,old.")
	}
	must(t, g.change(objects.Change{ID: id(account, "x"), Patch: true}, `{"previous_password": null}`))
	expect(t, passwords(), "new,.")
}
