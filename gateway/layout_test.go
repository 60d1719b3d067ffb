package gateway

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

const (
	module   = "github.com/smsgw/smsgw/"
	internal = "gateway/internal/"
)

// mayImport says which of our packages a package may import, with all below them. The first entry that holds it counts.
var mayImport = [][]string{
	{"correlate/timeline"},
	{"smpp", "smpp"},
	{"systemd", "systemd"},
	{"correlate", "correlate", "smpp"},
	{"index", "index", "correlate/timeline"},
	{"gateway/config", "smpp", "correlate", internal + "model/number/plan", internal + "model/price"},
	{"gateway", "gateway", "smpp", "correlate", "index"},
	{"cmd", "cmd", "gateway", "smpp", "correlate", "index", "systemd"},
}

// layers are the folders of gateway/internal. Each imports only itself and those after it.
var layers = []string{"testing", "tool", "cluster", "edge", "report", "core", "storage", "model", "sleep"}

func within(pkg, dir string) bool { return strings.HasPrefix(pkg+"/", dir+"/") }

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return within(pkg, internal+layer) })
}

// importFault says why a package may not import another, or returns "". Ours are named without the module.
func importFault(pkg, imported string, ours bool) string {
	core := within(pkg, internal+"core")
	rule := slices.IndexFunc(mayImport, func(rule []string) bool { return within(pkg, rule[0]) })
	switch {
	case core && (within(imported, "smpp") || within(imported, "net") || imported == "gateway/config"):
		return "the core knows no protocol, and reads model/settings"
	case !ours:
		return ""
	case rule < 0 || !slices.ContainsFunc(mayImport[rule][1:], func(dir string) bool { return within(imported, dir) }):
		return "imports run cmd → gateway → {smpp, correlate, index}"
	case layerOf(imported) >= 0 && layerOf(imported) < layerOf(pkg):
		return "its folder comes earlier"
	case core && within(imported, internal+"core") && pkg != internal+"core/engine" && !slices.Contains(coreHelpers, path.Base(imported)):
		return "the parts of the core meet through interfaces, and only the engine knows them all"
	}
	return ""
}

// coreHelpers are the packages of the core that its parts may share.
var coreHelpers = []string{"route", "join", "ratelimit"}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", "{{.ImportPath}}{{range .Imports}} {{.}}{{end}}", module+"...").Output()
	rig.Must(t, err)
	rig.Contains(t, string(out), module+"cmd/smsgw ", module+internal+"core/engine ")
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		pkg := strings.TrimPrefix(fields[0], module)
		if strings.HasPrefix(pkg, internal) && layerOf(pkg) < 0 {
			t.Errorf("%s is in none of the folders %v", pkg, layers)
		}
		for _, imported := range fields[1:] {
			imported, ours := strings.CutPrefix(imported, module)
			if fault := importFault(pkg, imported, ours); fault != "" {
				t.Errorf("%s may not import %s: %s", pkg, imported, fault)
			}
		}
	}
}
