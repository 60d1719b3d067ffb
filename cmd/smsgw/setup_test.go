package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/systemd"
)

// invoke runs a command, requires its exit status, and returns all that it printed.
func invoke(t *testing.T, status int, input string, args ...string) string {
	t.Helper()
	var out strings.Builder
	if got := run(t.Context(), args, &console{strings.NewReader(input), &out, &out}); got != status {
		t.Fatalf("smsgw %v ended with %d, want %d:\n%s", args, got, status, &out)
	}
	return out.String()
}

func configWith(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "smsgw.toml")
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestInitWritesAPrivateWorkingFileWithFreshPasswords(t *testing.T) {
	seen := make(map[config.Secret]bool)
	for _, file := range []string{filepath.Join(t.TempDir(), "it's new", "smsgw.toml"), configWith(t, systemd.PackagedConfig)} {
		out := invoke(t, 0, "", "init", "--config", file)
		c, err := config.Load(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, password := range []config.Secret{c.Accounts[0].Password, c.Operators[0].Password} {
			if seen[password] || len(password) < 8 || !strings.Contains(out, string(password)) {
				t.Errorf("the password %q is short, not fresh, or not in:\n%s", string(password), out)
			}
			seen[password] = true
		}
		info, _ := os.Stat(file)
		if info.Mode() != 0o600 || c.DataDir != filepath.Join(filepath.Dir(file), "data") || len(c.Warnings) > 0 {
			t.Errorf("mode %v, data in %s, warnings %q", info.Mode(), c.DataDir, c.Warnings)
		}
		if !strings.Contains(out, " serve --config "+shellWord(file)+" &\n") {
			t.Errorf("no command to start it in:\n%s", out)
		}
	}
}

func TestInitNeverReplacesAnEditedFile(t *testing.T) {
	edited := systemd.PackagedConfig + "# mine\n"
	file := configWith(t, edited)
	invoke(t, 1, "", "init", "--config", file)
	if now, _ := os.ReadFile(file); string(now) != edited {
		t.Errorf("the file became:\n%s", now)
	}
}

func TestPackagedFileLetsNobodyInEvenUncommented(t *testing.T) {
	if out := invoke(t, 0, "", "check", "--config", configWith(t, systemd.PackagedConfig)); !strings.Contains(out, "0 accounts, 0 operators") {
		t.Error(out)
	}
	uncommented := regexp.MustCompile(`(?m)^#([\[a-z])`).ReplaceAllString(systemd.PackagedConfig, "$1")
	out := invoke(t, exitConfig, "", "check", "--config", configWith(t, uncommented))
	if !strings.Contains(out, "password is missing") || strings.Count(out, "\n") != strings.Count(out, " is missing") {
		t.Errorf("the examples should lack their credentials and nothing else:\n%s", out)
	}
}

func TestServeExitsWith78OnAMistake(t *testing.T) {
	if out := invoke(t, exitConfig, "", "serve", "--config", configWith(t, "data_dir = 'x'\nwindow = 1")); !strings.Contains(out, "smsgw.toml:2: ") {
		t.Error(out)
	}
}

func TestPasswdHashesOneLineAsTheConfigurationTakesIt(t *testing.T) {
	hash := strings.TrimSpace(invoke(t, 0, "\ufeffpass wörd\r\n", "passwd"))
	if err := bcrypt.CompareHashAndPassword([]byte(hash), []byte("pass wörd")); err != nil || !config.Secret(hash).IsHash() {
		t.Errorf("%s: %v", hash, err)
	}
	for _, bad := range []string{"", "\n", "two\nlines", strings.Repeat("x", 73)} {
		invoke(t, 1, bad, "passwd")
	}
}

func TestHeapGrowsOnlyAsTheLoadCallsFor(t *testing.T) {
	for allocated, want := range map[uint64]int{0: leastGrowth, 1 << 20: leastGrowth, 4 << 20: 200, 100 << 20: mostGrowth} {
		if got := heapGrowth(40<<20, allocated); got != want {
			t.Errorf("after %d bytes it may grow by %d%%, want %d%%", allocated, got, want)
		}
	}
}
