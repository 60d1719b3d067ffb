package kannel

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const minimal = "group = sendsms-user\nusername = app\npassword = hush\n"

// importText imports the first of some files, given as pairs of a name and a text.
func importText(t *testing.T, files ...string) (*Result, error) {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		rig.Must(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600))
	}
	return Import([]string{filepath.Join(dir, files[0])}, "data")
}

// withoutOperator leaves out the table whose password differs each time.
func withoutOperator(r *Result) string {
	return regexp.MustCompile(`\[\[operator\]\]\n.*\n.*\n`).ReplaceAllString(r.TOML, "")
}

func TestFileAsEditorsSaveItGivesTheSameResult(t *testing.T) {
	const clean = "group = smsbox\nsendsms-port = 13013\n\n" + minimal
	want, err := importText(t, "k", clean)
	rig.Must(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	rig.Must(t, err)
	for _, saved := range []string{
		"\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.TrimSpace(clean),
		strings.ReplaceAll(clean, "\n", " \n\t"), strings.ReplaceAll(clean, " = ", "="), strings.ReplaceAll(clean, "\n\n", "\n"),
		strings.ReplaceAll(clean, "group = smsbox", "Group = SMSBox # the only one"), strings.ReplaceAll(clean, "13013", `"13013" # as ever`),
		strings.ReplaceAll(clean, "hush", "\"hu\\\r\nsh\""), "# caf\xe9\n" + clean,
	} {
		got, err := importText(t, "k", saved)
		if err != nil || withoutOperator(got) != withoutOperator(want) {
			t.Errorf("%q gives %+v, %v", saved, got, err)
		}
	}
}

func TestCommentThatKannelTakesForAValueIsPointedOut(t *testing.T) {
	result, err := importText(t, "k", minimal+"default-sender = Shop # ours\nfaked-sender = \"A #1\"\nmax-messages = 3 # enough\n")
	rig.Must(t, err)
	rig.Contains(t, fmt.Sprint(result.Warnings), "k:4: the # and what follows are part of default-sender")
	rig.Equal(t, "such warnings", strings.Count(fmt.Sprint(result.Warnings), "the #"), 1)
}

func TestBadFileNamesTheLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		minimal + "hush\n":                      "k:4: this is not key = value",
		minimal + "\npassword = hush\n":         "k:5: password is in no group",
		minimal + "name = hush\xe9\n":           "k:4: this line is not UTF-8",
		minimal + "name = “hush”\n":             "k:4: replace the typographic quotes",
		minimal + "max-messages = hush\n":       "k:4: max-messages must be a whole number",
		minimal + "concatenation = hush\n":      "k:4: concatenation must be true or false",
		minimal + "\ninclude = gone.conf\n":     "k:5: the included file is missing",
		minimal + "\ninclude = k\n":             "includes itself",
		minimal + "\ninclude = .\n":             "includes itself",
		minimal + "\ninclude = " + os.DevNull:   "not a plain file",
		"\x00\x01":                              "is not text",
		"group = core\nadmin-password = hush\n": "there is no SMPP smsc",
		minimal + "password = $2a$99$hush\n":    "looks like a hash",
		minimal + strings.Repeat(" ", maxBytes): "up to 16 MiB",
	} {
		if _, err := importText(t, "k", text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%.80q gives %v, want %q", text, err, want)
		}
	}
}

func TestIncludesAreBounded(t *testing.T) {
	// Each of n files includes the next, times over.
	chain := func(n, times int) (files []string) {
		for i := range n {
			files = append(files, fmt.Sprint(i), strings.Repeat(fmt.Sprintln("include =", i+1), times))
		}
		return append(files, fmt.Sprint(n), minimal)
	}
	_, err := importText(t, chain(maxDepth-1, 1)...)
	rig.Must(t, err)
	_, err = importText(t, chain(maxDepth, 1)...)
	rig.Contains(t, fmt.Sprint(err), "over 16 deep")
	_, err = importText(t, chain(10, 10)...)
	rig.Contains(t, fmt.Sprint(err), "over 2000 files")
}
