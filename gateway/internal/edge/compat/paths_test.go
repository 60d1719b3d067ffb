package compat

import (
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
)

func TestSecondPathFollowsAReload(t *testing.T) {
	with := func(path string) *config.Config {
		c := &config.Config{Accounts: make([]config.Account, 2)}
		c.Accounts[1].Sendsms.Path = path
		return c
	}
	var paths sendsmsPaths
	if c := with("/old"); !paths.has(c, "/old") || paths.has(c, "/new") || paths.has(c, "") {
		t.Error("before the reload, /old must be the only path")
	}
	if c := with("/new"); paths.has(c, "/old") || !paths.has(c, "/new") {
		t.Error("after the reload, /new must be the only path")
	}
}
