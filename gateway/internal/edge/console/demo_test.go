package console

import (
	"bufio"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestDemoPrintsALoginThatShowsItsTraffic(t *testing.T) {
	t.Parallel()
	demo := exec.CommandContext(t.Context(), rig.Binary(), "demo")
	demo.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	lines := bufio.NewScanner(must(demo.StdoutPipe()))
	rig.Must(t, demo.Start())
	var printed string
	for !strings.Contains(printed, "Ctrl-C") && lines.Scan() {
		printed += lines.Text() + "\n"
	}
	found := regexp.MustCompile(`console is at http://(\S+)/\nLog in as (\w+) with password (\w+)`).FindStringSubmatch(printed)
	if found == nil {
		t.Fatalf("the demo printed no login:\n%s", printed)
	}
	b := tab{r: &rig.Rig{T: t, HTTP: found[1]}}
	b.cookie, _, _ = strings.Cut(b.post("/login", url.Values{"name": {found[2]}, "password": {found[3]}}).Header.Get("Set-Cookie"), ";")
	rig.Eventually(t, "a simulated message to be delivered", func() bool {
		return strings.Contains(b.get("/messages?account=shop&state=delivered").Body, `class="row"`)
	})
	rig.Must(t, demo.Process.Signal(os.Interrupt))
	rig.Must(t, demo.Wait())
}
