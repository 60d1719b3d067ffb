package kannel

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/smsgw/smsgw/gateway/config"
	routing "github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
)

func parsed(t *testing.T, result *Result, err error) *config.Config {
	t.Helper()
	rig.Must(t, err)
	c, err := config.Parse("smsgw.toml", []byte(result.TOML))
	rig.Must(t, err)
	return c
}

func carriersFor(c *config.Config, account, to string) (names string) {
	for _, target := range routing.New(settings.New(c)).Match(account, "", to).Carriers {
		names += fmt.Sprint(target.Name, target.Tier, " ")
	}
	return strings.TrimSpace(names)
}

func TestSettingsAreCarriedOver(t *testing.T) {
	result, err := Import([]string{"testdata/kannel.conf"}, "data")
	c := parsed(t, result, err)
	backup, main, shop, alerts, crm, services := c.Carriers[0], c.Carriers[1], c.Accounts[0], c.Accounts[1], c.Accounts[2], c.Accounts[3]
	price := services.Services[0]
	for _, pair := range [][2]string{
		{fmt.Sprintln(c.HTTP.Listen, c.SMPP.Listen), ":13013 :2345"},
		{fmt.Sprintln(backup.Mode, backup.ReceiverAddress, backup.InDoubt, backup.Alphabet, backup.Receipts.IDs), "pair backup.example.com:2776 wait latin1 hex-to-decimal"},
		{fmt.Sprintln(main.Addresses, main.Binds, main.Rate, main.Window, *main.ESMMode, *main.DestTON), "[smsc1.example.com:2775 smsc2.example.com:2775] 3 37.5 50 3 1"},
		{fmt.Sprintln(main.TLVs[0].Tag, main.TLVs[0].Hex, len(shop.Sendsms.TLVs)), "5121 {[1 2]} 2"},
		{fmt.Sprintln(string(shop.Password), shop.AllowFrom, shop.Sender, shop.Replies), `hush "shop" [127.0.0.1/32 10.1.0.0/16] Shop false`},
		{fmt.Sprintln(shop.Sendsms.Path, string(shop.Sendsms.DLRURL), shop.CarrierFor("backup")), "/sms http://10.1.0.5/dlr?d=%d&key=hush-url backup"},
		{fmt.Sprintln(alerts.Sendsms.ForcedSender, alerts.Sender, alerts.ChooseCarrier), "Alerts 12345 false"},
		{fmt.Sprintln(crm.Name, crm.AllowFrom, settings.New(c).AccountFor("60606", "").Name, settings.New(c).AccountFor("1", "").Name), "crm [192.168.0.0/16] crm services"},
		{fmt.Sprintln(price.Keywords, price.MinWords, price.MaxWords, price.From, price.Carriers, len(services.Services)), "[price cost preis] 2 2 [{44 true}] [main] 2"},
		{fmt.Sprintln(shop.MaxParts, alerts.MaxParts, shop.KeepTON, main.KeepInternational), "3 0 false false"},
		{carriersFor(c, "shop", "447700900123"), "main1 backup2"},
		{carriersFor(c, "shop", "33199001234"), "backup1 main1"},
		{carriersFor(c, "shop", "19015550100"), "backup1"},
		{carriersFor(c, "shop", "19005550100"), ""},
		{carriersFor(c, "alerts", "447700900123"), "backup1"},
	} {
		if got := strings.TrimSpace(pair[0]); got != pair[1] {
			t.Errorf("got %q, want %q", got, pair[1])
		}
	}
}

func TestWhatIsLeftIsListedWithoutSecrets(t *testing.T) {
	result, err := Import([]string{"testdata/kannel.conf"}, "data")
	rig.Must(t, err)
	var left []string
	for _, note := range result.Left {
		left = append(left, regexp.MustCompile(`\w+\.conf:\d+: [^:]+`).FindString(note))
	}
	rig.Equal(t, "what is left", left, []string{
		"kannel.conf:3: admin-port", "kannel.conf:4: admin-password", "kannel.conf:5: smsbox-port", "kannel.conf:6: store-location",
		`backup.conf:17: the whole group "smsc"`, "kannel.conf:24: bearerbox-host",
		"kannel.conf:46: black-list-regex", `kannel.conf:55: the whole group "sms-service"`,
	})
	said := fmt.Sprint(result.Left, result.Warnings)
	if rig.Contains(t, said, `callback_allow = ["public", "127.0.0.1/32", "10.1.0.0/16"]`); strings.Contains(said, "hush") {
		t.Errorf("a secret is in %s", said)
	}
}

func TestUserThatKannelShutsOutIsNotLetIn(t *testing.T) {
	for _, keys := range []string{"max-messages = 0", `user-deny-ip = "*.*.*.*"`, "user-deny-ip = *.*.*.*\nuser-allow-ip = 10.*.1.*"} {
		result, err := importText(t, "k", minimal+"\ngroup = sendsms-user\nusername = out\npassword = x\n"+keys)
		rig.Equal(t, "accounts", len(parsed(t, result, err).Accounts), 1)
		rig.Contains(t, fmt.Sprint(result.Left), `k:5: the whole group "sendsms-user"`)
	}
}

const smsc = "\ngroup = smsc\nsmsc = smpp\nhost = h\nsmsc-username = gw\n"

func TestGroupsWithOneIDAreOneCarrier(t *testing.T) {
	result, err := importText(t, "k", smsc+"smsc-id = a\nreceive-port = 2\n"+smsc+"smsc-id = a\nport = 1\n"+smsc+"smsc-id = a\nport = 1\nsmsc-password = other\n")
	c := parsed(t, result, err)
	a, b := c.Carriers[0], c.Carriers[1]
	rig.Equal(t, "carriers", fmt.Sprintln(a.Name, a.Mode, a.Address, a.ReceiverAddress, a.Binds, b.Name, b.Mode), "a pair h:1 h:2 1 a-2 transmitter\n")
}

func TestLoginThatIsAlsoAUserKeepsItsInboundMessages(t *testing.T) {
	result, err := importText(t, "k", minimal+smsc+"smsc-id = a\nport = 1\n\ngroup = smsbox-route\nsmsbox-id = box\nsmsc-id = a\n\n"+
		"group = opensmppbox\nsmpp-logins = logins\n", "logins", "app hush box 127.0.0.1\r\nshort\r\n")
	c := parsed(t, result, err)
	rig.Equal(t, "accounts", fmt.Sprint(len(c.Accounts), settings.New(c).AccountFor("5", "").Name), "1app")
	rig.Contains(t, fmt.Sprint(result.Warnings), `logins:1: "app" is one account`, "logins:2: this login is left out")
}

func TestRoutesChooseAsKannelWould(t *testing.T) {
	digits := func(least, most int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.SampledFrom([]rune("123")), least, most, -1)
	}
	rig.Must(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		var fs filters
		for _, name := range []string{"a", "b", "c"} {
			g := new(group)
			for _, key := range []string{"allowed", "denied", "preferred"} {
				g.settings = append(g.settings, &setting{key: key, value: strings.Join(rapid.SliceOfN(digits(1, 3), 0, 2).Draw(t, key), ";")})
			}
			fs = append(fs, filter{carrier: name, allowed: g.prefixes("allowed"), denied: g.prefixes("denied"), preferred: g.prefixes("preferred")})
		}
		number := digits(4, 4).Draw(t, "number")
		var got []target
		for _, r := range fs.routes("", nil) {
			if got == nil && regexp.MustCompile("^("+strings.Join(r.Prefixes, "|")+")").MatchString(number) {
				got = r.Carriers
			}
		}
		if want := fs.targets(number, ""); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("the routes give %v, want %v", got, want)
		}
	})
}

func TestWhatNeedsActionIsSetApartWithLostRestrictionsLast(t *testing.T) {
	result, err := importText(t, "k", "group = core\nlog-level = 0\n\n"+minimal+"black-list = http://h/\nsecret-sauce = 1\n\n"+
		"group = smsc\nsmsc = at\n\ngroup = mysql-connection\nid = db\n")
	rig.Must(t, err)
	var got []string
	for _, text := range result.Actions {
		got = append(got, regexp.MustCompile(`k:\d+: [\w-]+`).FindString(text))
	}
	rig.Equal(t, "the actions", got, []string{"k:4: if", "k:8: secret-sauce", "k:10: the", "k:7: black-list"})
	rig.Contains(t, result.Actions[3], "THIS RESTRICTION NO LONGER HOLDS")
	rig.Equal(t, "all that is left", len(result.Left), 5)
}

func TestOperatorHasAFreeNameAndAFreshPassword(t *testing.T) {
	const source = "group = core\nadmin-password = bar\n\ngroup = sendsms-user\nusername = admin\npassword = hush\n"
	result, err := importText(t, "k", source)
	first := parsed(t, result, err).Operators[0]
	rig.Equal(t, "the operator", fmt.Sprintln(first.Name, result.Operator, first.Role), "admin_ admin_ admin\n")
	if strings.Contains(fmt.Sprint(result.Left, result.Warnings), string(first.Password)) {
		t.Error("a note has the password")
	}
	result, err = importText(t, "k", source)
	if again := parsed(t, result, err).Operators[0]; len(again.Password) < 20 || again.Password == first.Password {
		t.Error("the password is short, or the same each time")
	}
}
