//go:build integration

package outside

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/text"
)

// npmLibrary is where node finds the package smpp: the folder that the variable names, or else its own search path.
func npmLibrary() string { return cmp.Or(os.Getenv("SMSGW_TEST_NPM_SMPP"), "smpp") }

// exchange runs a client that sends a text and prints the id in the response,
// the id in the receipt's TLV, the state, and the receipt's text.
func exchange(t *testing.T, words, program string, args ...string) {
	r := rig.Start(t, rig.Setup{})
	r.Carrier.Handle(func(s *rig.Submit) { go s.Accept("").Report(smpp.StateDelivered) })
	out := run(t, program, append(args, portOf(r.SMPP))...)
	id, _, _ := strings.Cut(out, " ")
	if !strings.HasPrefix(out, fmt.Sprintf("%s %[1]s 2 id:%[1]s ", id)) || !strings.Contains(out, " stat:DELIVRD ") {
		t.Fatalf("the client printed %q", out)
	}
	if m := r.Await(id, "delivered", "notified"); m.Text != words || m.To != handset {
		t.Errorf("the gateway read %q for %s", m.Text, m.To)
	}
}

func TestOutsideNPMClientGetsItsReceipt(t *testing.T) {
	t.Parallel()
	exchange(t, "Привет 😀", "node", "testdata/client.js", npmLibrary())
}

func TestOutsidePerlClientGetsItsReceiptOnAPair(t *testing.T) {
	t.Parallel()
	exchange(t, "Hello", "perl", "testdata/client.pl")
}

func TestOutsideNPMCarrierReadsOurTextAndIsUnderstood(t *testing.T) {
	t.Parallel()
	carrier := startDaemon(t, "node", "testdata/carrier.js", npmLibrary())
	rig.Eventually(t, "the carrier's port", func() bool { return strings.HasSuffix(carrier.String(), "\n") })
	table := fmt.Sprintf("[[carrier]]\nname = \"npm\"\naddress = \"127.0.0.1:%s\"\nsystem_id = \"gw\"\n", strings.TrimSpace(carrier.String()))
	r := rig.Start(t, rig.Setup{Carriers: []string{}, Rest: table})
	app := r.Bind()
	for words, parts := range map[string]int{"@ _ $ £ €": 1, strings.Repeat("a€", 60): 2, strings.Repeat("Ж😀", 50): 3} {
		id, echo := app.Submit(rig.SMS(handset, words)), ""
		for range parts + 1 {
			if m := app.Next(); m.ESMClass&smpp.ESMReceipt == 0 {
				content, _, _ := text.Read((*smpp.SubmitSM)(m), text.GSM)
				echo += content.String()
			}
		}
		if m := r.Await(id, "delivered", "notified"); echo != words || len(m.Parts) != parts {
			t.Errorf("%q comes back as %q in %d parts", words, echo, len(m.Parts))
		}
	}
}
