package kannel

import (
	"fmt"
	"testing"

	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func TestUnifiedPrefixBecomesRulesInKannelsOrder(t *testing.T) {
	for typed, want := range map[string]string{
		"+44,0044,0;+,00": "[{0044 +44} {0 +44} {00 +}]",
		"0044,0":          "[{0044 0044} {0 0044}]",
		"-,+,00":          "[{+ } {00 }]",
		"+,00,":           "[{+ +} {00 +} { +}]",
		"+44,0;":          "[{0 +44}]",
		";+44,0":          "[{ } {0 +44}]",
		"":                "[]",
	} {
		result, err := importText(t, "k", fmt.Sprintf("group = core\nunified-prefix = %q\n%sport = 1\nunified-prefix = %[1]q\n", typed, smsc))
		c := parsed(t, result, err)
		rig.Equal(t, typed, fmt.Sprint(c.Rewrites, c.Carriers[0].Rewrites, result.Left), want+" "+want+" []")
	}
}

func TestUnifiedPrefixThatIsNoNumberNeedsAction(t *testing.T) {
	result, err := importText(t, "k", "group = core\nunified-prefix = +44, 0,0044\n\n"+minimal)
	rig.Equal(t, "the rules", fmt.Sprint(parsed(t, result, err).Rewrites), "[{0044 +44}]")
	rig.Contains(t, fmt.Sprint(result.Actions), "k:2: unified-prefix: an entry that is not the start of a number")
}

func TestOneCarriersTypeOfNumberGivesTheOthersKannels(t *testing.T) {
	result, err := importText(t, "k", minimal+smsc+"smsc-id = a\nport = 1\ndest-addr-ton = 0\ndest-addr-npi = 1\n"+smsc+"smsc-id = b\nport = 1\n")
	c := parsed(t, result, err)
	a, b := c.Carriers[0], c.Carriers[1]
	rig.Equal(t, "the types", []int{*a.SourceTON, *a.DestTON, *b.SourceTON, *b.DestTON}, []int{2, 0, 2, 2})
	rig.Equal(t, "a + wins", a.KeepInternational && b.KeepInternational && c.Accounts[0].KeepTON, true)
}

func TestServicesShareTheHighestLimitOnParts(t *testing.T) {
	service := func(keyword, limit string) string {
		return "\ngroup = sms-service\ntext = hi\nkeyword = " + keyword + "\nmax-messages = " + limit + "\n"
	}
	result, err := importText(t, "k", service("a", "2")+service("b", "4")+service("c", "0"))
	rig.Equal(t, "the limit", parsed(t, result, err).Accounts[0].MaxParts, 4)
	rig.Equal(t, "what is left", len(result.Left), 1)
	rig.Contains(t, result.Left[0], "k:5: max-messages: the services share one account")
}
