package form

import (
	"encoding/json"
	"net/url"
	"slices"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

// post returns what a browser sends for a form that nobody has touched.
func post(t Table, posted url.Values) url.Values {
	for _, f := range t.Fields {
		if f.Control != Checkbox || f.Value != "" {
			posted.Set(f.Path, f.Value)
		}
	}
	for _, within := range t.Tables {
		if within.Optional && within.IsSet {
			posted.Set(usePrefix+within.Path, "on")
		}
		post(within, posted)
	}
	for _, row := range t.Rows {
		posted.Set(row.Path, "")
		post(row, posted)
	}
	return posted
}

// edit opens the form of stored keys, types into it, and returns the keys that it gives. A field with the value "-" is unticked.
func edit(t *testing.T, kind config.Kind, stored, typed string) string {
	t.Helper()
	var keys config.Keys
	if err := json.Unmarshal([]byte(stored), &keys); err != nil {
		t.Fatal(err)
	}
	changes, err := url.ParseQuery(typed)
	if err != nil {
		t.Fatal(err)
	}
	schema := config.Describe(kind)
	posted := post(New(schema, keys, nil), make(url.Values))
	for name, values := range changes {
		posted[name] = values
		if values[0] == "-" {
			posted.Del(name)
		}
	}
	read, err := json.Marshal(Read(schema, keys, posted))
	if err != nil {
		t.Fatal(err)
	}
	return string(read)
}

func TestUntouchedFormLeavesEveryKeyAsItIs(t *testing.T) {
	for kind, stored := range map[config.Kind]string{
		config.AccountKind: `{"callback_allow":[],"drop_text":false,"rate":0.5,"replies":false,"sender":" Shop ",` +
			`"sendsms":{"smscs":{"a=b":""}},"service":[{"keywords":["a,b"],"text":"\nTwo\nlines"}],"webhook":"https://example.com/********"}`,
		config.CarrierKind:  `{"mode":" Pair","temporary":[88,"0x45"],"tls":{}}`,
		config.RouteKind:    `{"carriers":["a",{"name":"b","tier":2}]}`,
		config.OperatorKind: `{}`,
	} {
		if got := edit(t, kind, stored, ""); got != stored {
			t.Errorf("%s: got %s, want %s", kind, got, stored)
		}
		if got := edit(t, kind, "{}", ""); got != "{}" {
			t.Errorf("a new %s has the keys %s", kind, got)
		}
	}
}

func TestTypedValuesBecomeKeys(t *testing.T) {
	for _, c := range []struct {
		kind                config.Kind
		stored, typed, want string
	}{
		{config.AccountKind, `{}`, "rate=+10+&numbers=1, 2%0D%0A3,&hide_carriers=on&replies=-", `{"hide_carriers":true,"numbers":["1","2","3"],"rate":10,"replies":false}`},
		{config.AccountKind, `{"rate":10,"drop_text":true}`, "rate=&drop_text=-", `{}`},
		{config.AccountKind, `{}`, "rate=fast&password=+two words", `{"password":" two words","rate":"fast"}`},
		{config.AccountKind, `{"webhook":"https://example.com/********"}`, "webhook=&remove:webhook_secret=on", `{"webhook":"","webhook_secret":""}`},
		{config.AccountKind, `{}`, "password_file=/etc/passwd", `{}`},
		{config.CarrierKind, `{}`, `use:tls=on&receipts.errors=a+%3D+1%0D%0A"b"%3D"2"`, `{"receipts":{"errors":{"a":"1","b":"2"}},"tls":{}}`},
		{config.CarrierKind, `{"tls":{"server_name":"x"}}`, "use:tls=-", `{}`},
		{config.RouteKind, `{"carriers":["a","b"]}`, "remove:carriers[0]=on&carriers[3].name=c&carriers[3].tier=2", `{"carriers":["b",{"name":"c","tier":2}]}`},
	} {
		if got := edit(t, c.kind, c.stored, c.typed); got != c.want {
			t.Errorf("%s into %s: got %s, want %s", c.typed, c.stored, got, c.want)
		}
	}
}

func TestUsualKeysAndThoseThatAreSetComeFirst(t *testing.T) {
	first, rest := New(config.Describe(config.AccountKind), config.Keys{"validity": "1h"}, []string{"password"}).Split([]string{"rate", "password"})
	if got := first.Paths(); !slices.Equal(got, []string{"rate", "password", "validity"}) {
		t.Errorf("the first keys are %q", got)
	}
	if password := first.Fields[1]; !password.Hidden || password.Value != "" || password.Control != Password {
		t.Errorf("the password's field is %+v", password)
	}
	if paths := rest.Paths(); !slices.Contains(paths, "service[0].text") || slices.Contains(paths, "password_file") {
		t.Errorf("the other keys are %q", paths)
	}
}
