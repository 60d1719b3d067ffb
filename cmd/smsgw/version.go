package main

import (
	"cmp"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
)

// The Makefile sets these. Any other build has only what the go command records.
var version, commit string

type versionCmd struct{}

func (*versionCmd) Run(c *console) error { //nolint:unparam // kong requires the result
	b := thisBuild()
	c.printf("smsgw %s, commit %s, %s %s/%s\n", b.version, b.commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}

type build struct{ version, commit string }

func thisBuild() build {
	var b build
	if info, ok := debug.ReadBuildInfo(); ok {
		b = recorded(info)
	}
	return build{cmp.Or(version, b.version, "devel"), cmp.Or(commit, b.commit, "unknown")}
}

// A pseudo-version, which go install gives to a commit without a tag, ends in a time and the commit.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})(\+\w+)?$`)

func recorded(info *debug.BuildInfo) (b build) {
	if tag := info.Main.Version; strings.HasPrefix(tag, "v") {
		b = build{tag[1:], "tagged " + tag}
		if found := pseudoVersion.FindStringSubmatch(tag); found != nil {
			b.commit = found[1]
		}
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			b.commit = setting.Value
		} else if setting.Key == "vcs.modified" && setting.Value == "true" {
			b.commit += "-dirty"
		}
	}
	return b
}
