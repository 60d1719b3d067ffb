package capture

import (
	"strings"
	"testing"

	"github.com/smsgw/smsgw/smpp"
)

func TestForgetSparesAHandsetWhoseNumberEndsAlike(t *testing.T) {
	const erased = "15555550123"
	for _, c := range []struct {
		to, text string
		kept     bool
	}{
		{to: "4915555550123", kept: true},
		{to: "16555550123", kept: true},
		{to: "447755550123", text: "call 4915555550123", kept: true},
		{to: "5555550123"},
		{to: "0015555550123"},
		{to: "990115555550123"},
		{to: "447700900999", text: "call +15555550123"},
		{to: "447700900999", text: erased + strings.Repeat(".", '0'-len(erased))},
	} {
		s, b := idle(settings(false))
		b.Tap(encode(t, &smpp.SubmitSM{Source: shop, Dest: smpp.Address{Addr: c.to}, ShortMessage: []byte(c.text)}), false)
		s.Forget([]string{erased, "9901" + erased})
		if kept := len(commands(b)) == 1; kept != c.kept {
			t.Errorf("%q to %s: kept is %v", c.text, c.to, kept)
		}
	}
}
