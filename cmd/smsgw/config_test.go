package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestEmptyInitHasOnlyAnAdminAndItsExportLoads(t *testing.T) {
	file := filepath.Join(t.TempDir(), "smsgw.toml")
	out := invoke(t, 0, "", "init", "--empty", "--config", file)
	c, err := config.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	password := string(c.Operators[0].Password)
	exported := invoke(t, 0, "", "config", "export", "--config", file)
	if !strings.Contains(out, password) || strings.Contains(exported, password) {
		t.Errorf("the password should be in the first and not in the second:\n%s\n%s", out, exported)
	}
	if got := invoke(t, 0, "", "check", "--config", configWith(t, exported)); !strings.Contains(got, "0 accounts, 1 operator, 0 carriers") {
		t.Errorf("got %s", got)
	}
}
