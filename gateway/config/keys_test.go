package config_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/smsgw/smsgw/gateway/config"
)

func asJSON(t *testing.T, keys config.Keys) string {
	t.Helper()
	text, err := json.Marshal(keys)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestNoSecretIsShownSearchedOrInADifferenceAndEachSurvivesARoundTrip(t *testing.T) {
	tried := 0
	eachKey(func(kind config.Kind, info config.KeyInfo, with func(string) config.Keys) {
		if !info.Secret {
			return
		}
		tried++
		for _, secret := range []string{"hunter2", "https://hunter2:hunter2@example.com/hunter2?hunter2"} {
			keys := with(secret)
			shown, secrets := keys.Shown(kind)
			differences := with(secret+"3").Differences(kind, keys)
			if all := fmt.Sprint(shown, differences); strings.Contains(all, "hunter2") || keys.Contains(kind, "hunter2") || len(secrets) != 1 || len(differences) != 1 {
				t.Errorf("%s of %s: %s, with the secrets %v", info.Name, kind, all, secrets)
			}
			if again, faults := keys.Replaced(kind, shown); faults != nil || asJSON(t, again) != asJSON(t, keys) {
				t.Errorf("%s of %s comes back as %v, %v", info.Name, kind, again, faults)
			}
		}
	})
	if tried < 8 {
		t.Errorf("only %d keys were tried", tried)
	}
}

func TestSecretsInAListStayWithTheirItems(t *testing.T) {
	old := keysOfJSON(t, `{"service": [{"get_url": "http://a/one"}, {"get_url": "http://a/two"}]}`)
	shown, _ := old.Shown(config.AccountKind)
	shown["service"] = shown["service"].([]any)[1:]
	if keys, faults := old.Replaced(config.AccountKind, shown); faults != nil || asJSON(t, keys) != `{"service":[{"get_url":"http://a/two"}]}` {
		t.Errorf("got %v, %v", keys, faults)
	}
	moved := keysOfJSON(t, `{"service": [{"get_url": "http://elsewhere/********"}]}`)
	if _, faults := old.Replaced(config.AccountKind, moved); len(faults) != 1 || faults[0].Key != "service[0].get_url" {
		t.Errorf("a secret path on another host has the faults %v", faults)
	}
}

func TestKeptSecretIsNeverSentElsewhere(t *testing.T) {
	old := keysOfJSON(t, `{"address": "a:1", "password": "hunter2", "tls": {}}`)
	for patch, want := range map[string]string{
		`{"window": 5}`:                                  `{"address":"a:1","password":"hunter2","tls":{},"window":5}`,
		`{"password": null}`:                             `{"address":"a:1","tls":{}}`,
		`{"password": ""}`:                               `{"address":"a:1","tls":{}}`,
		`{"address": "b:1", "password": "new"}`:          `{"address":"b:1","password":"new","tls":{}}`,
		`{"address": "b:1"}`:                             "",
		`{"address": "a:2", "password": "********"}`:     "",
		`{"address": null, "addresses": ["a:1", "b:1"]}`: "",
		`{"receiver_address": "b:1"}`:                    "",
		`{"tls": null}`:                                  "",
		`{"tls": {"server_name": "b"}}`:                  "",
	} {
		keys, faults := old.Patched(config.CarrierKind, keysOfJSON(t, patch))
		if refused := len(faults) == 1 && faults[0].Key == "password"; refused != (want == "") || (!refused && asJSON(t, keys) != want) {
			t.Errorf("%s: got %v, %v", patch, keys, faults)
		}
	}
	overHTTP := keysOfJSON(t, `{"kind": "http", "url": "https://a", "password": "hunter2", "request": {"path": "/?key={{password}}"}}`)
	for patch, refusals := range map[string]int{
		`{"url": "https://A/v2"}`: 0, `{"request": {"body": "{{text}}"}}`: 0,
		`{"url": "http://a"}`: 1, `{"url": null}`: 1, `{"kind": "infobip"}`: 1, `{"request": {"body": "{{text}} {{ password }}"}}`: 1,
	} {
		if _, faults := overHTTP.Patched(config.CarrierKind, keysOfJSON(t, patch)); len(faults) != refusals {
			t.Errorf("%s has the faults %v", patch, faults)
		}
	}
	if _, faults := old.Replaced(config.CarrierKind, keysOfJSON(t, `{"address": "b:1", "tls": {}}`)); len(faults) != 1 {
		t.Errorf("a replacement at another address has the faults %v", faults)
	}
}

func TestPasswordIsHashedOnceAndKeepsItsHash(t *testing.T) {
	keys, faults := config.Keys{"password": "secret"}.HashPasswords(config.OperatorKind, nil)
	if hash, _ := keys["password"].(string); faults != nil || bcrypt.CompareHashAndPassword([]byte(hash), []byte("secret")) != nil {
		t.Fatalf("got %v, %v", keys, faults)
	}
	for _, given := range []any{"secret", keys["password"]} {
		if again, _ := (config.Keys{"password": given}).HashPasswords(config.OperatorKind, keys); again["password"] != keys["password"] {
			t.Errorf("%s has got another hash", given)
		}
	}
	if _, faults := (config.Keys{"password": strings.Repeat("x", 73)}).HashPasswords(config.AccountKind, nil); len(faults) != 1 {
		t.Errorf("a password that bcrypt would cut has the faults %v", faults)
	}
}

func TestTypedTextTakesTheTypeOfItsKey(t *testing.T) {
	keys := make(config.Keys)
	for path, text := range map[string]string{
		"system_id": "007", "window": " 0x10", "rate": "2.5", "shift_tables": "true", "addresses": "a:1,\r\n b:1\n", "binds": "many",
		"Receipts.timeout": "2d", "receipts.states.a.b": "delivered", "tlvs": `[{tag = 5120, text = "x"}]`, "tls": "{}", "password": "",
	} {
		if err := keys.SetText(config.CarrierKind, path, text); err != nil {
			t.Error(err)
		}
	}
	const want = `{"addresses":["a:1","b:1"],"binds":"many","password":null,"rate":2.5,"receipts":{"states":{"a.b":"delivered"},"timeout":"2d"},` +
		`"shift_tables":true,"system_id":"007","tls":{},"tlvs":[{"tag":5120,"text":"x"}],"window":16}`
	if got := asJSON(t, keys); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if err := keys.SetText(config.CarrierKind, "windw", "1"); err == nil || !strings.Contains(err.Error(), `"window"`) {
		t.Errorf("got %v", err)
	}
}

func TestSummaryShowsWhereLongValuesDiffer(t *testing.T) {
	long := strings.Repeat("é", 1000)
	before := config.Keys{"sender": long + "old" + long, "rate": json.Number("5"), "password": "one", "node": "a"}
	after := config.Keys{"sender": long + "new" + long, "rate": json.Number("10"), "password": "two", "replies": false}
	got := config.Summarize(before.Differences(config.AccountKind, after))
	const start = `node: removed, was "a"; password: changed; rate: 5 → 10; replies: set to false; sender: …é`
	if !strings.HasPrefix(got, start) || !strings.Contains(got, "éoldé") || !strings.Contains(got, "énewé") || len(got) > len(long) {
		t.Errorf("got %s", got)
	}
}
