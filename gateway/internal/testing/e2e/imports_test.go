package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	const module = "github.com/smsgw/smsgw/"
	// The first entry that holds a package says which of our packages it may import, with all below them.
	allowed := [][]string{
		{"correlate/timeline"},
		{"smpp", "smpp"},
		{"systemd", "systemd"},
		{"correlate", "correlate", "smpp"},
		{"index", "index", "correlate/timeline"},
		{"gateway", "gateway", "smpp", "correlate", "index"},
		{"cmd", "cmd", "gateway", "smpp", "correlate", "index", "systemd"},
	}
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}}{{range .Imports}} {{.}}{{end}}", module+"...").Output()
	rig.Must(t, err)
	rig.Contains(t, string(out), module+"cmd/smsgw ")
	within := func(pkg, dir string) bool { return strings.HasPrefix(pkg+"/", module+dir+"/") }
	for line := range strings.Lines(string(out)) {
		pkg, imports := strings.Fields(line)[0], strings.Fields(line)[1:]
		i := slices.IndexFunc(allowed, func(rule []string) bool { return within(pkg, rule[0]) })
		for _, imported := range imports {
			if strings.HasPrefix(imported, module) && (i < 0 || !slices.ContainsFunc(allowed[i][1:], func(dir string) bool { return within(imported, dir) })) {
				t.Errorf("%s may not import %s", pkg, imported)
			}
		}
	}
}
