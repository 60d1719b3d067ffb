package settings_test

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestInboundGoesToTheClosestNumberAndThenTheKeyword(t *testing.T) {
	accounts := []config.Account{
		{Name: "silent"},
		{Name: "all", Numbers: config.Patterns{{Prefix: true}}},
		{Name: "word", Keywords: []string{"Join"}},
		{Name: "range", Numbers: config.Patterns{{Key: "80", Prefix: true}}},
		{Name: "exact", Numbers: config.Patterns{{Key: "800"}}},
		{Name: "both", Numbers: config.Patterns{{Key: "800"}}, Keywords: []string{"quiz"}},
		{Name: "later", Numbers: config.Patterns{{Key: "800"}, {Prefix: true}}, Keywords: []string{"quiz", "join", "go"}},
	}
	s := settings.New(&config.Config{Accounts: accounts})
	for message, want := range map[string]string{
		"999 hello": "all", "999 JOIN!": "word", "999 go": "later", "801 join": "range", "800 help": "exact",
		"800 \n«Quiz» b": "both", "801 quiz": "range", "800 ": "exact",
	} {
		to, words, _ := strings.Cut(message, " ")
		rig.Equal(t, message, s.AccountFor(to, words).Name, want)
	}
	rig.Equal(t, "with no account for it", settings.New(&config.Config{Accounts: accounts[:1]}).AccountFor("800", "hello"), nil)
}
