package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/smsgw/smsgw/gateway/config"
)

// sample has eight lines, and ends within a carrier.
const sample = `data_dir = "data" # café
[[account]]
name = "app"
password = "secret"
[[carrier]]
name = "acme"
address = "127.0.0.1:2776"
system_id = "gw"
`

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, file string) *config.Config {
	t.Helper()
	c, err := config.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func expectFault(t *testing.T, err error, pieces ...string) {
	t.Helper()
	if _, ok := errors.AsType[*config.Error](err); !ok {
		t.Errorf("got %v, want a fault with %q", err, pieces)
		return
	}
	for _, piece := range pieces {
		if !strings.Contains(err.Error(), piece) {
			t.Errorf("%q is missing from: %v", piece, err)
		}
	}
}

func TestDefaultsStayOnLoopbackAndPathsStartAtTheFile(t *testing.T) {
	dir := t.TempDir()
	c := load(t, write(t, dir, "smsgw.toml", sample))
	got := fmt.Sprintln(c.SMPP.Listen, c.HTTP.Listen, c.DataDir, c.Retention.FinalState, c.Retention.PurgeEvery, c.Carriers[0].Mode, len(c.Operators))
	if want := fmt.Sprintln("127.0.0.1:2775", "127.0.0.1:8775", dir+"/data", 7*24*time.Hour, 6*time.Hour, "transceiver", 0); got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	dir, crlf := t.TempDir(), strings.ReplaceAll(sample, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		return text
	}
	want := load(t, write(t, dir, "smsgw.toml", sample))
	for name, text := range map[string]string{
		"BOM": "\ufeff" + sample, "CRLF": crlf, "BOM and CRLF": "\ufeff" + crlf, "CR": strings.ReplaceAll(sample, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian), "no last newline": strings.TrimSpace(sample),
		"capitals": strings.NewReplacer("data_dir", "Data_Dir", "[carrier]", "[CARRIER]").Replace(sample),
	} {
		file := write(t, dir, "smsgw.toml", text)
		if got, err := config.Load(file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		if got, err := config.DataDir(file); got != want.DataDir {
			t.Errorf("%s: the data folder is %q, %v", name, got, err)
		}
	}
}

func TestUnreadableFileNamesTheCause(t *testing.T) {
	dir := t.TempDir()
	for cause, file := range map[string]string{
		"smsgw init":                filepath.Join(dir, "missing"),
		"is a directory":            dir,
		"without a byte order mark": write(t, dir, "bare", "d\x00a\x00"),
		"save the file as UTF-8":    write(t, dir, "latin1", "data_dir = \"caf\xe9\"\n"),
		"larger than 16 MiB":        write(t, dir, "large", "\xff\xfe"+strings.Repeat("#\x00", config.MaxFileSize/2)),
		"data_dir is missing":       write(t, dir, "empty", ""),
	} {
		_, err := config.Load(file)
		expectFault(t, err, file, cause)
	}
}

func TestDataDirIsFoundInAFileThatIsBrokenBelowIt(t *testing.T) {
	dir := t.TempDir()
	if got, err := config.DataDir(write(t, dir, "smsgw.toml", sample+"[[broken")); got != dir+"/data" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{`data_dir = ""`, `data_dir = 5`, `data_dir = "$SMSGW_TEST_UNSET/x"`} {
		_, err := config.DataDir(write(t, dir, "smsgw.toml", text))
		expectFault(t, err, "smsgw.toml:1: data_dir")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	for _, mistake := range mistakes {
		f.Add(sample + mistake.added)
	}
	located := regexp.MustCompile(`^smsgw\.toml:[1-9]\d*: \S`)
	f.Fuzz(func(t *testing.T, source string) {
		if strings.Contains(strings.ToLower(source), "_file") {
			t.Skip("it would read whichever file the input names")
		}
		c, err := config.Parse("smsgw.toml", []byte(source))
		if err == nil && !filepath.IsAbs(c.DataDir) {
			t.Errorf("the data folder is %q", c.DataDir)
		} else if failure, ok := errors.AsType[*config.Error](err); ok {
			for _, fault := range failure.Faults {
				if !located.MatchString(fault) {
					t.Errorf("no file and line in %q", fault)
				}
			}
		} else if err != nil {
			t.Errorf("%v is no *config.Error", err)
		}
	})
}
