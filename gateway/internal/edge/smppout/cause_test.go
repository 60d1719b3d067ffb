package smppout

import (
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/model/link"
	"github.com/smsgw/smsgw/gateway/internal/model/settings/settingstest"
	"github.com/smsgw/smsgw/smpp"
)

func TestOnlyARefusalThatIsAboutTheLinkCountsAgainstTheCarrier(t *testing.T) {
	carrier := settingstest.New(t, settingstest.Tables{Carrier: "about_message = [0x40B]"}).Carrier("a").Config
	for want, statuses := range map[link.Cause][]smpp.Status{
		link.AboutMessage: {
			0x01, 0x06, 0x07, 0x0A, 0x0B, 0x15, 0x42, 0x43, 0x48, 0x49, 0x50, 0x51, 0x54, 0x61, 0x62, 0x63, 0x65, 0x66,
			0xC0, 0xC1, 0xC2, 0xC3, 0xC4, 0xFE, 0x100, 0x104, 0x40B,
		},
		link.AboutLink: {0x02, 0x03, 0x04, 0x08, 0x0D, 0x0E, 0x0F, 0x14, 0x45, 0x64, 0xFF, 0x101, 0x401},
		link.AboutRate: {0x58},
	} {
		for _, status := range statuses {
			if got := resultOf(smpp.Result{Outcome: smpp.Refused, Status: status}, carrier).About; got != want {
				t.Errorf("%v has the cause %d, want %d", status, got, want)
			}
		}
	}
}
