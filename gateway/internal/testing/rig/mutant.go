package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A Mutation takes a safeguard out of the source, so that the product needs no switch for it.
type Mutation struct {
	File     string // from the module's root
	Old, New string // Old must occur once
}

// ExpectCaught runs another test of the same package against a binary that is built
// with the mutations. That test must fail, and what it prints must match symptom.
func ExpectCaught(t *testing.T, test string, symptom *regexp.Regexp, mutations ...Mutation) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+test+"$")
	cmd.Env = append(os.Environ(), binaryVariable+"=", "GOFLAGS="+goEnv(t, "GOFLAGS")+" -overlay="+overlay(t, mutations)) // for [Main]
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatalf("%s passes with %+v:\n%s", test, mutations, out)
	}
	found := symptom.Find(out)
	if found == nil {
		t.Fatalf("%s fails, but not with %q:\n%s", test, symptom, out)
	}
	t.Logf("%s fails with %s", test, found)
}

// overlay writes the mutated files, and returns the file that names them for the -overlay flag of go build.
func overlay(t *testing.T, mutations []Mutation) string {
	t.Helper()
	root := filepath.Dir(goEnv(t, "GOMOD"))
	dir := t.TempDir()
	copies := make(map[string]string)
	for i, m := range mutations {
		original := filepath.Join(root, m.File)
		from, again := copies[original]
		if !again {
			from = original
		}
		source, err := os.ReadFile(from)
		Must(t, err)
		Equal(t, fmt.Sprintf("places with %q in %s", m.Old, m.File), strings.Count(string(source), m.Old), 1)
		copies[original] = filepath.Join(dir, fmt.Sprintf("%d.go", i))
		Must(t, os.WriteFile(copies[original], []byte(strings.Replace(string(source), m.Old, m.New, 1)), 0o600))
	}
	listing, err := json.Marshal(struct{ Replace map[string]string }{copies})
	Must(t, err)
	path := filepath.Join(dir, "overlay.json")
	Must(t, os.WriteFile(path, listing, 0o600))
	return path
}

func goEnv(t *testing.T, name string) string {
	t.Helper()
	value, err := exec.Command("go", "env", name).Output()
	Must(t, err)
	return strings.TrimSpace(string(value))
}
