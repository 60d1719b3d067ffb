package config_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestFaultsNeverShowASecret(t *testing.T) {
	for _, added := range []string{
		"password = QZ7777", "password = 7777QZ", "password = 77777777", "password = 7777-77-77", "password = 7777.7777e7777", `password = "QZ7777`,
		`password = "77"QZ77"`, `password = "77\QZ77"`, `password = ["QZ7777"]`, "password = “QZ7777”", `pasword = "QZ7777"`, `password: "QZ7777"`,
		"password = \"QZ7777\"\npassword = \"QZ7777\"", "password = \"QZ7777\"\npassword_file = \"x\"",
		"[cluster]\nnats = ['nats://u:QZ7777@host']", "[cluster]\nnats = ['QZ7777@host']", "[cluster]\nsecret = 'QZ7777'",
		"[elasticsearch]\naddresses = [\"https://u:QZ7777@host\"]", "[elasticsearch]\naddresses = [\"u:QZ7777@host\"]",
	} {
		_, err := config.Parse("smsgw.toml", []byte(sample+added+"\n"))
		if err == nil || strings.Contains(err.Error(), "Q") || strings.Contains(err.Error(), "U+0051") || strings.Contains(err.Error(), "77") {
			t.Errorf("%s gives: %v", added, err)
		}
	}
}

func TestPrintedConfigurationShowsNoSecret(t *testing.T) {
	c := load(t, write(t, t.TempDir(), "smsgw.toml", strings.ReplaceAll(sample, "secret", "QZ7777")+`password = "QZ7777 is long"`))
	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v %q", c, c, c, c.Accounts[0].Password)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "config", c, "password", c.Carriers[0].Password)
	if err := json.NewEncoder(&out).Encode(c.Accounts); err != nil || strings.Contains(out.String(), "QZ7777") || len(c.Warnings) != 1 {
		t.Errorf("error %v, warnings %q, and printed:\n%s", err, c.Warnings, &out)
	}
}

func TestSecretComesFromAFileOrACredential(t *testing.T) {
	dir, credentials := t.TempDir(), t.TempDir()
	t.Setenv("CREDENTIALS_DIRECTORY", credentials)
	write(t, dir, "beside", "\ufeffone 1\r\n")
	write(t, credentials, "acme", "two")
	for path, want := range map[string]config.Secret{"beside": "one 1", "$CREDENTIALS_DIRECTORY/acme": "two", "${CREDENTIALS_DIRECTORY}/acme": "two"} {
		if got := load(t, write(t, dir, "smsgw.toml", fmt.Sprintf("%spassword_file = %q", sample, path))).Carriers[0].Password; got != want {
			t.Errorf("%s gives %q", path, string(got))
		}
	}
	for _, text := range []string{"", "\n", "two\nlines"} {
		write(t, dir, "beside", text)
		_, err := config.Load(write(t, dir, "smsgw.toml", sample+`password_file = "beside"`))
		expectFault(t, err, ":9: ", "on one line")
	}
}

func TestOnlyInspectExcusesACredentialOutOfReach(t *testing.T) {
	t.Setenv("CREDENTIALS_DIRECTORY", "")
	dir := t.TempDir()
	text := sample + `[[operator]]
name = "ops"
password_file = "$CREDENTIALS_DIRECTORY/not-there"
[http.tls]
listen = ":8443"
cert_file = "$CREDENTIALS_DIRECTORY/not-there.pem"
key_file = "$CREDENTIALS_DIRECTORY/not-there.key"
`
	file := write(t, dir, "smsgw.toml", text)
	if c, err := config.Inspect(file); err != nil || len(c.Warnings) != 2 || !strings.Contains(c.Warnings[0], `:11: operator "ops": the credential "not-there"`) {
		t.Errorf("got %+v, %v", c, err)
	}
	_, err := config.Load(file)
	expectFault(t, err, ":11: ", "not-there")
	_, err = config.Inspect(write(t, dir, "smsgw.toml", sample+`password_file = "not-there"`))
	expectFault(t, err, ":9: ", "no such file")
}
