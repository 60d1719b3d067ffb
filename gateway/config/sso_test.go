package config_test

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestMistakesInSSOAndAdminAreNamed(t *testing.T) {
	const tables = sample + `[sso]
issuer = "https://login.example.com/staff"
client_id = "smsgw"
redirect_url = "https://sms.example.com/login/sso/callback"
admins = ["sms"]
[admin]
listen = "127.0.0.1:8776"
`
	if c, err := config.Parse("smsgw.toml", []byte(tables)); err != nil || c.SSO.RoleClaim != "groups" || !c.Admin.IsSet() {
		t.Fatalf("got %+v, %v", c, err)
	}
	for _, mistake := range []struct{ right, wrong, line, want string }{
		{"https://login", "login", ":10: ", "must be a URL"},
		{"https://login", "http://login", ":10: ", "use https://"},
		{"/staff", "/staff/.well-known/openid-configuration", ":10: ", "leave out"},
		{"/login/sso/callback", "/", ":12: ", "/login/sso/callback"},
		{`["sms"]`, "[]", ":13: ", "nobody could sign in"},
		{`listen = "127.0.0.1:8776"`, "customer_console = true", ":14: ", "needs an address"},
		{"8776", "8775", ":15: ", "both listen"},
	} {
		_, err := config.Parse("smsgw.toml", []byte(strings.Replace(tables, mistake.right, mistake.wrong, 1)))
		expectFault(t, err, mistake.line, mistake.want)
	}
}
