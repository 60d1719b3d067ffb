//go:build integration

package outside

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

// kannelBoxes are the groups that say where Kannel listens.
const kannelBoxes = `group = core
admin-interface = 127.0.0.1
admin-port = %s
admin-password = secret
smsbox-interface = 127.0.0.1
smsbox-port = %s
dlr-storage = internal
%s
group = smsbox
bearerbox-host = 127.0.0.1
sendsms-interface = 127.0.0.1
sendsms-port = %s
mo-recode = true

`

// boxes says how Kannel is run.
type boxes struct {
	core  string // further lines of that group
	quiet bool   // log only what ends a box
}

// start runs bearerbox and smsbox on loopback until the test ends. conf is
// a kannel.conf without its core and smsbox groups, and with an SMSC that Kannel
// can bind to. It returns the URL of sendsms, once Kannel is bound.
func (k boxes) start(t testing.TB, conf string) (sendsms string) {
	t.Helper()
	a, b, c := listen(t), listen(t), listen(t)
	admin, inner, web := a.Addr().String(), b.Addr().String(), c.Addr().String()
	file := filepath.Join(t.TempDir(), "kannel.conf")
	rig.Must(t, os.WriteFile(file, []byte(fmt.Sprintf(kannelBoxes, portOf(admin), portOf(inner), k.core, portOf(web))+conf), 0o600))

	level := "1"
	if k.quiet {
		level = "4"
	}
	// Kannel cannot pick its own ports, so ours are held until the last moment.
	_, _ = a.Close(), b.Close()
	startDaemon(t, "/usr/sbin/bearerbox", "-v", level, file)
	status := "http://" + admin + "/status.txt?password=secret"
	rig.Eventually(t, "Kannel to bind", func() bool { return strings.Contains(fetch(status), "(online ") })
	_ = c.Close()
	startDaemon(t, "/usr/sbin/smsbox", "-v", level, file)
	sendsms = "http://" + web + "/cgi-bin/sendsms"
	rig.Eventually(t, "smsbox to connect", func() bool { return strings.Contains(fetch(status), "smsbox:") && fetch(sendsms) != "" })
	return sendsms
}

// fetch returns the body at a URL, or "" if nothing answers.
func fetch(url string) string {
	response, err := (&http.Client{Timeout: rig.Patience}).Get(url)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}
