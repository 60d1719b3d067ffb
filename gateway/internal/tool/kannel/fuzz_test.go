package kannel

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

func FuzzImport(f *testing.F) {
	var whole []byte
	for _, name := range []string{"conf.d/main.conf", "conf.d/backup.conf", "kannel.conf"} {
		seed, err := os.ReadFile("testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		whole = append(append(whole, seed...), '\n')
		f.Add(string(seed))
	}
	f.Add(strings.Replace(string(whole), "include", "#", 1))
	f.Fuzz(func(t *testing.T, text string) {
		if lower := strings.ToLower(text); strings.Contains(lower, "ssl") || strings.Contains(lower, "include") {
			return // it would name files of this machine
		}
		read := func(path string) ([]byte, error) {
			if path != "k" {
				return nil, fs.ErrNotExist
			}
			return []byte(text), nil
		}
		im := &importer{parser: parser{read: read}}
		result, err := im.run([]string{"k"}, "data")
		if err != nil {
			return
		}
		for _, g := range im.groups {
			for _, s := range g.settings {
				if all := strings.Join(result.Left, "\n"); !s.done && !strings.Contains(all, s.String()+":") && !strings.Contains(all, g.String()+":") {
					t.Fatalf("%v is neither carried over nor listed", s.place)
				}
			}
		}
	})
}
