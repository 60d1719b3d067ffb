//go:build integration

package outside

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/gateway/internal/tool/httpsim"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

const accountSID = "AC00000000000000000000000000000001"

// runSDK runs a script that uses a maker's SDK, and requires that it gets to its end. The SDKs are installed beside
// the package smpp. The script gets the address to call, and a free one for its callbacks.
func runSDK(t *testing.T, script, address, own string) {
	t.Helper()
	out := run(t, "env", "NODE_PATH="+filepath.Dir(npmLibrary()), "node", "testdata/"+script, address, own)
	rig.Equal(t, "what "+script+" printed", strings.TrimSpace(out), "done")
}

func TestOutsideTwilioSDKWorksWithOnlyItsBaseURLChanged(t *testing.T) {
	t.Parallel()
	own := rig.SpareAddress(t)
	r := rig.Start(t, rig.Setup{Account: fmt.Sprintf("twilio.sid = %q\ntwilio.inbound_url = \"http://%s/inbound\"", accountSID, own)})
	r.Carrier.Handle(func(s *rig.Submit) {
		state := smpp.StateDelivered
		if s.Dest.Addr == sim.Undeliverable {
			state = smpp.StateUndeliverable
		}
		go func() {
			if s.Accept("").Report(state); s.Text() == "Are you there?" {
				r.Carrier.Inbound(s.Dest.Addr, s.Source.Addr, "Да & <yes>")
			}
		}()
	})
	runSDK(t, "twilio_gateway.js", "http://"+r.HTTP, own)
}

func TestOutsideMakersSDKsUnderstandTheSimulator(t *testing.T) {
	t.Parallel()
	for _, kind := range []httpsim.Kind{httpsim.Twilio, httpsim.Vonage, httpsim.Infobip} {
		t.Run(string(kind), func(t *testing.T) {
			own := rig.SpareAddress(t)
			supplier, err := httpsim.New(httpsim.Options{
				Kind: kind, User: accountSID, Password: rig.Password, InboundURL: "http://" + own + "/inbound",
				SignatureSecret: "signing", SignatureMethod: "sha256",
			})
			rig.Must(t, err)
			defer supplier.Close()
			server := httptest.NewServer(supplier)
			defer server.Close()
			runSDK(t, string(kind)+"_sim.js", server.URL, own)
		})
	}
}
