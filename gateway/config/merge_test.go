package config_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func keysOfJSON(t testing.TB, text string) (keys config.Keys) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &keys); err != nil {
		t.Fatal(err)
	}
	return keys
}

func mustParse(t testing.TB, source string) *config.Config {
	t.Helper()
	c, err := config.Parse("smsgw.toml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// faultsOf returns what is wrong with one object beside the sample.
func faultsOf(t testing.TB, kind config.Kind, name string, keys config.Keys) []config.Fault {
	t.Helper()
	o, faults := config.NewObject(kind, name, keys)
	if faults == nil {
		_, faults = config.Merge(mustParse(t, sample), []*config.Object{o}, nil)
	}
	return faults
}

func TestMergedObjectsMeanWhatTheirTablesDoInTheFile(t *testing.T) {
	const own = sample + `version = "3.3"
[[account]]
name = "national"
password = "secret"
numbers = ["07700900001"]
validity = "1h"
[[account.service]]
text = ""
to = ["07700900001"]
[[route]]
name = "own"
prefixes = ["1"]
carriers = ["acme"]
`
	whole, objects := own, []*config.Object{}
	for _, o := range []struct {
		kind       config.Kind
		name, keys string
	}{
		{config.AccountKind, "new", `{"password": "p\"\\\u007f\n", "Keywords": ["stop"], "numbers": [15555550101], "rate": 1e1, "replies": false,
			"sendsms": {"smscs": {"a b": "acme"}}, "service": [{"text": "Hi"}, {"keywords": ["x"], "get_url": "http://app.example.com/%p"}]}`},
		{config.CarrierKind, "uk", `{"address": "127.0.0.1:1", "system_id": "gw", "country": "gb", "temporary": [69, "0x46"], "esm_mode": 0,
			"tlvs": [{"tag": 5120, "text": "x"}], "receipts": {"states": {"ok": "delivered"}, "extra": false}}`},
		{config.RouteKind, "uk", `{"prefixes": ["+44"], "accounts": ["app", "new"], "carriers": ["uk", {"name": "acme", "tier": 2}]}`},
		{config.OperatorKind, "ops", `{"password": "x", "role": "Viewer"}`},
	} {
		keys, faults := keysOfJSON(t, o.keys).Normalize(o.kind)
		object, more := config.NewObject(o.kind, o.name, keys)
		if faults != nil || more != nil {
			t.Fatal(faults, more)
		}
		objects = append(objects, object)
		whole += keys.TOML(o.kind, o.name)
	}
	file, want := mustParse(t, own), mustParse(t, whole)
	for range 2 { // a merge changes neither the file nor the objects
		if got, faults := config.Merge(file, objects, nil); faults != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v\nwith the faults %v", got, want, faults)
		}
	}
	if !reflect.DeepEqual(file, mustParse(t, own)) {
		t.Error("the merge has changed the file's configuration")
	}
}

func TestObjectsFaultNamesItsKey(t *testing.T) {
	const carrier = `{"address": "127.0.0.1:1", "system_id": "gw", `
	for _, c := range []struct {
		kind             config.Kind
		keys, key, cause string
	}{
		{config.AccountKind, `{}`, "password", "missing"},
		{config.AccountKind, `{"password": "x", "rate": -1}`, "rate", "0 or more"},
		{config.AccountKind, `{"password": "x", "rate": "5"}`, "rate", "a number"},
		{config.AccountKind, `{"password": "x", "window": 1.5}`, "window", "whole number"},
		{config.AccountKind, `{"password": "x", "window": 99999999999999999999}`, "window", "too large"},
		{config.AccountKind, `{"password": "x", "windw": 1}`, "windw", `did you mean "window"`},
		{config.AccountKind, `{"password": "x", "rate": 1, "RATE": 2}`, "rate", "twice"},
		{config.AccountKind, `{"password": "x", "numbers": "1"}`, "numbers", "a list"},
		{config.AccountKind, `{"password": "x", "numbers": [null]}`, "numbers", "null"},
		{config.AccountKind, `{"password": "x", "numbers": [["1"]]}`, "numbers[0]", "text"},
		{config.AccountKind, `{"password": "x", "sendsms": "x"}`, "sendsms", "table of keys"},
		{config.AccountKind, `{"password": "x", "rate": 1e999}`, "rate", "use a smaller"},
		{config.AccountKind, `{"password": "x", "country": "XX"}`, "country", "unknown"},
		{config.AccountKind, `{"password": "x", "webhook": "http://a/"}`, "webhook_secret", "signed"},
		{config.AccountKind, `{"password": "x", "service": [{"text": ""}, {"pattern": "(", "text": ""}]}`, "service[1].pattern", "closing"},
		{config.AccountKind, `{"password": "$2a$10$cut"}`, "password", "looks like a hash"},
		{config.CarrierKind, `{"system_id": "gw"}`, "address", "either"},
		{config.CarrierKind, carrier + `"receipts": {"timeout": "soon"}}`, "receipts.timeout", "not a duration"},
		{config.CarrierKind, carrier + `"tlvs": [{"text": "x"}]}`, "tlvs[0].tag", "missing"},
		{config.CarrierKind, carrier + `"TLS": {"CA_File": "/etc/passwd"}}`, "tls.ca_file", "only in the configuration file"},
		{config.RouteKind, `{"carriers": ["nobody"]}`, "carriers", "no carrier"},
		{config.RouteKind, `{"carriers": ["acme"], "accounts": ["nobody"]}`, "accounts", "no account"},
		{config.OperatorKind, `{"password": "x", "role": "root"}`, "role", "admin, viewer"},
	} {
		faults := faultsOf(t, c.kind, "new", keysOfJSON(t, c.keys))
		if len(faults) == 0 || faults[0].Key != c.key || !strings.Contains(faults[0].Text, c.cause) {
			t.Errorf("%s: got %#v, want %q at %s", c.keys, faults, c.cause, c.key)
		}
	}
	for _, name := range []string{"", "..", "a b", "a:b", "a/b", "\xff", strings.Repeat("a", 65)} {
		if faults := faultsOf(t, config.RouteKind, name, config.Keys{"carriers": []any{"acme"}}); len(faults) != 1 || faults[0].Key != "name" {
			t.Errorf("the name %q has the faults %v", name, faults)
		}
	}
}

// eachKey visits every key of every kind, with a function that gives keys in which it has a text.
func eachKey(visit func(kind config.Kind, info config.KeyInfo, with func(string) config.Keys)) {
	var walk func(config.Kind, []config.KeyInfo, func(map[string]any) config.Keys)
	walk = func(kind config.Kind, infos []config.KeyInfo, wrap func(map[string]any) config.Keys) {
		for _, info := range infos {
			set := func(value any) config.Keys {
				if info.Type == "map" {
					value = map[string]any{"name": value}
				}
				if info.List {
					value = []any{value}
				}
				return wrap(map[string]any{info.Name: value})
			}
			visit(kind, info, func(text string) config.Keys { return set(text) })
			walk(kind, info.Keys, func(table map[string]any) config.Keys { return set(table) })
		}
	}
	for _, kind := range config.Kinds() {
		walk(kind, config.Describe(kind), func(table map[string]any) config.Keys { return table })
	}
}

func TestNoObjectNamesAFileOrAVariable(t *testing.T) {
	local := 0
	eachKey(func(kind config.Kind, info config.KeyInfo, with func(string) config.Keys) {
		doc := strings.ToLower(info.Doc)
		if !info.Local && (strings.HasPrefix(doc, "a file") || strings.HasPrefix(doc, "an environment") || strings.Contains(doc, "in pem")) {
			t.Errorf("%s of %s is described as a file or a variable, and is not marked as one", info.Name, kind)
		}
		if _, faults := config.NewObject(kind, "new", with("HOME")); info.Local {
			local++
			if !strings.Contains(fmt.Sprint(faults), "only in the configuration file") {
				t.Errorf("%s of %s has the faults %v", info.Name, kind, faults)
			}
		}
	})
	if local < 8 {
		t.Errorf("only %d keys were tried", local)
	}
}

func TestFaultyObjectIsLeftOutWithThoseThatNeedIt(t *testing.T) {
	object := func(kind config.Kind, name, keys string) *config.Object {
		o, faults := config.NewObject(kind, name, keysOfJSON(t, keys))
		if faults != nil {
			t.Fatal(faults)
		}
		return o
	}
	merged, faults := config.Merge(mustParse(t, sample), []*config.Object{
		object(config.AccountKind, "pinned", `{"password": "x", "node": "b"}`),
		object(config.AccountKind, "plain", `{"password": "x"}`),
		object(config.RouteKind, "its", `{"accounts": ["pinned"], "carriers": ["acme"]}`),
	}, nil)
	if len(faults) != 2 || faults[0].Name != "pinned" || faults[1].Name != "its" || len(merged.Accounts) != 2 || len(merged.Routes) != 0 {
		t.Errorf("got the faults %v, %d accounts and %d routes", faults, len(merged.Accounts), len(merged.Routes))
	}
}

func FuzzObject(f *testing.F) {
	f.Add(uint8(0), `{"password": "x", "numbers": ["1*"], "service": [{"get_url": "http://a/%p"}], "sendsms": {"smscs": {"a": "acme"}}}`)
	f.Add(uint8(1), `{"address": "a:1", "system_id": "x", "password": "y", "tls": {}, "tlvs": [{"tag": 1}], "receipts": {"states": {"a": null}}}`)
	f.Add(uint8(2), `{"carriers": ["acme", {"name": "acme"}], "tlvs": ["x", {}], "prefixes": [44]}`)
	f.Fuzz(func(t *testing.T, kinds uint8, text string) {
		var typed config.Keys
		if json.Unmarshal([]byte(text), &typed) != nil {
			return
		}
		kind := config.Kinds()[kinds%4]
		keys, faults := typed.Normalize(kind)
		if faults == nil {
			keys, faults = config.Keys(nil).Replaced(kind, keys)
		}
		if faults != nil || faultsOf(t, kind, "new", keys) != nil {
			return
		}
		mustParse(t, sample+keys.TOML(kind, "new"))
		shown, _ := keys.Shown(kind)
		if again, faults := keys.Replaced(kind, shown); faults != nil || keys.Differences(kind, again) != nil {
			t.Errorf("sent back as it was shown, it has the faults %v and becomes %v", faults, again)
		}
	})
}
