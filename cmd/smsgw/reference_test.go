package main

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestManualAndCompletionsCoverEveryCommandAndFlag(t *testing.T) {
	for _, args := range [][]string{{"man"}, {"completion", "bash"}, {"completion", "zsh"}, {"completion", "fish"}} {
		text := strings.NewReplacer(`\-`, "-", " -l ", " --").Replace(invoke(t, 0, "", args...))
		for _, command := range newParser().Model.Children {
			if !command.Hidden && !strings.Contains(text, command.Name) {
				t.Errorf("%v lacks %s", args, command.Name)
			}
			for _, flag := range command.Flags {
				if !flag.Hidden && !strings.Contains(text, "--"+flag.Name) {
					t.Errorf("%v lacks --%s of %s", args, flag.Name, command.Name)
				}
			}
		}
	}
}

func TestVersionNamesTheCommitHoweverItWasBuilt(t *testing.T) {
	const hash = "0123456789abcdef0123456789abcdef01234567"
	for want, info := range map[string]debug.BuildInfo{
		hash[:12]:       {Main: debug.Module{Version: "v1.2.1-0.20270105090000-" + hash[:12]}},
		"tagged v1.2.0": {Main: debug.Module{Version: "v1.2.0"}},
		hash + "-dirty": {Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: hash}, {Key: "vcs.modified", Value: "true"}}},
		"":              {Main: debug.Module{Version: "(devel)"}},
	} {
		if got := recorded(&info).commit; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
