package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestSecretComesFromAVariable(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("SMSGW_TEST_ONE", " ${one} \r\n")
	c := load(t, write(t, dir, "smsgw.toml", sample+`password_env = "SMSGW_TEST_ONE"`))
	if got := c.Carriers[0].Password; got != " ${one} " {
		t.Errorf("the password is %q", string(got))
	}
	if typed := load(t, write(t, dir, "smsgw.toml", sample+`password = " ${one} "`)); typed.Digests() != c.Digests() {
		t.Error("two nodes with one password from two sources would be said to differ")
	}

	t.Setenv("SMSGW_TEST_EMPTY", "")
	t.Setenv("SMSGW_TEST_LINES", "a\nb")
	write(t, dir, "beside", "two")
	for keys, want := range map[string]string{
		`password_env = "SMSGW_TEST_UNSET"`:                             "the variable SMSGW_TEST_UNSET is not set",
		`password_env = "SMSGW_TEST_EMPTY"`:                             "on one line",
		`password_env = "SMSGW_TEST_LINES"`:                             "on one line",
		`password_env = "${SMSGW_TEST_ONE}"`:                            "without $ or braces",
		"password_env = \"SMSGW_TEST_ONE\"\npassword = \"x\"":           "both password and password_env",
		"password_env = \"SMSGW_TEST_ONE\"\npassword_file = \"beside\"": "both password_file and password_env",
	} {
		_, err := config.Load(write(t, dir, "smsgw.toml", sample+keys))
		expectFault(t, err, ":9: ", want)
	}
}

func TestCommandsDoNotNeedTheServicesVariables(t *testing.T) {
	file := write(t, t.TempDir(), "smsgw.toml", sample+`[[account]]
name = "hooked"
password_env = "SMSGW_TEST_UNSET"
webhook_env = "SMSGW_TEST_UNSET"
webhook_secret_env = "SMSGW_TEST_UNSET"
webhook_previous_secret_env = "SMSGW_TEST_UNSET"
sendsms.dlr_url_env = "SMSGW_TEST_UNSET"
twilio.status_url_env = "SMSGW_TEST_UNSET"
twilio.sid = "AC00000000000000000000000000000000"
[[account.service]]
get_url_env = "SMSGW_TEST_UNSET"
`)
	if c, err := config.Inspect(file); err != nil || len(c.Warnings) != 7 || !strings.Contains(c.Warnings[0], "SMSGW_TEST_UNSET is not set here") {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := config.DataDir(file); err != nil {
		t.Error(err)
	}
}

func TestPasswordThatLooksLikeAVariableIsLiteralAndWarnedOf(t *testing.T) {
	t.Setenv("PW", "other")
	for typed, warned := range map[string]bool{"${PW}": true, "$PW": true, "${PW:-x}": true, "a${pw}": true, "pa$$word": false, "$pw": false, "${": false} {
		c := load(t, write(t, t.TempDir(), "smsgw.toml", fmt.Sprintf("%spassword = %q", sample, typed)))
		warnings := strings.Join(c.Warnings, "\n")
		if string(c.Carriers[0].Password) != typed || strings.Contains(warnings, `:9: carrier "acme": password looks like ${NAME}`) != warned || strings.Contains(warnings, typed+",") {
			t.Errorf("%s gives %q and the warnings %q", typed, string(c.Carriers[0].Password), warnings)
		}
	}
}
