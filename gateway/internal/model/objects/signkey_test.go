package objects_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/objects"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/model/signkey"
)

func TestTwilioCallbacksAreSignedWithThePasswordThatIsNotStored(t *testing.T) {
	const sid = `"sid": "AC00000000000000000000000000000001"`
	g, shop := start(t, ""), id(account, "shop")
	for _, step := range []struct {
		change      objects.Change
		keys, signs string
	}{
		{objects.Change{}, `{"Password": "first", "twilio": {` + sid + `}}`, "first"},
		{objects.Change{}, `{"rate": 5, "twilio": {` + sid + `}}`, "first"},
		{objects.Change{Patch: true}, `{"password": "second"}`, "second"},
		{objects.Change{Restore: 1}, `{}`, "second"},
		{objects.Change{Patch: true}, `{"password": "$2a$10$` + strings.Repeat("a", 53) + `"}`, ""},
		{objects.Change{Patch: true}, `{"twilio": {"signing_token": "own"}}`, "own"},
		{objects.Change{Patch: true}, `{"password": "third"}`, "own"},
	} {
		var given config.Keys
		must(t, json.Unmarshal([]byte(step.keys), &given))
		hashed, err := g.set.HashPasswords(shop, given)
		must(t, err)
		c := step.change
		c.ID, c.Keys = shop, hashed
		must(t, c.DeriveSigningKey(given))
		must(t, g.change(c, ""))
		token := string(settings.New(g.set.Config).Account("shop").Config.TwilioToken())
		if !bytes.Equal(signkey.Sum(token, nil), signkey.Sum(step.signs, nil)) || (token == step.signs) != (step.signs == "" || step.signs == "own") {
			t.Errorf("after %+v with %s the key is %q; it must sign as %q, and be no password", step.change, step.keys, token, step.signs)
		}
	}
}
